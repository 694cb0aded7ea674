// The initial values of variables.
#include "text/parse/constant.hpp"
#include "text/parse/variable.hpp"
#include "text/syntax.hpp"

#include <bit>
#include <span>

namespace ptxx::emit {
namespace {

class InitialiserParser {
 public:
  InitialiserParser(Lexer& lexer, Variable& variable)
      : lexer_(lexer), variable_(variable), bytes_(variable.initial_bytes), width_(bits_of(variable.type) / 8) {}

  u64 parse(std::span<const u64> extents) {
    if (variable_.space != Space::global && variable_.space != Space::constant) {
      lexer_.fail("only .global and .const variables can have an initial value");
    }
    if (width_ > address_bytes) { lexer_.fail("a 128-bit variable cannot have an initial value"); }
    const u64 rows = parse_rows(extents);
    require_whole_address();
    return rows;
  }

 private:
  // The manual pads a short row with zeros, but ptxas starts the next row at once, and that is what a GPU sees.
  u64 parse_rows(std::span<const u64> extents) {
    if (extents.empty()) {
      parse_element();
      return 1;
    }
    const Lexer::Nested nested{lexer_};
    u64 rows = 0;
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (rows != 0 && !lexer_.accept(",")) { lexer_.fail_expecting("',' or '}'"); }
      if (rows != 0 && rows == extents.front()) { lexer_.fail(cited(variable_.name) + " has too many initial values"); }
      parse_rows(extents.subspan(1));
      ++rows;
    }
    return rows;
  }

  void parse_element() {
    if (at_name(lexer_)) {
      if (width_ != address_bytes) { lexer_.fail("an address needs a 64-bit element"); }
      variable_.relocations.push_back(parse_address());
      append(0);
      return;
    }
    const Constant value = parse_constant(lexer_);
    if (lexer_.accept("(")) {
      parse_masked(value.bits);
      lexer_.expect(")");
    } else {
      require_whole_address();
      append(bits_for_element(value));
    }
  }

  Relocation parse_address() {
    Relocation relocation{.offset = bytes_.size(), .symbol = std::string{lexer_.expect_identifier().text}};
    if (relocation.symbol == "generic" && lexer_.accept("(")) {
      relocation.generic = true;
      relocation.symbol = lexer_.expect_identifier().text;
      lexer_.expect(")");
    }
    relocation.addend = parse_offset(lexer_);
    return relocation;
  }

  // `0xFF00(x)` is the second byte of x. nvcc writes a packed structure's pointer as eight of these in a row.
  void parse_masked(u64 mask) {
    const int shift = std::countr_zero(mask);
    if (width_ != 1 || mask == 0 || shift % 8 != 0 || mask >> shift != 0xFF) {
      lexer_.fail("a mask must pick one whole byte, for an element of one byte");
    }
    if (!at_name(lexer_)) {
      require_whole_address();
      append(static_cast<u64>(parse_integer(lexer_)) >> shift);
      return;
    }
    const Relocation address = parse_address();
    if (shift == 0 && address_bytes_read_ == 0) { variable_.relocations.push_back(address); }
    if (static_cast<u32>(shift) != 8 * address_bytes_read_ || !continues_address(address)) { fail_partial_address(); }
    address_bytes_read_ = (address_bytes_read_ + 1) % address_bytes;
    append(0);
  }

  [[nodiscard]] bool continues_address(const Relocation& address) const {
    const Relocation& begun = variable_.relocations.back();
    return begun.symbol == address.symbol && begun.addend == address.addend && begun.generic == address.generic;
  }

  void require_whole_address() const {
    if (address_bytes_read_ != 0) { fail_partial_address(); }
  }

  [[noreturn]] void fail_partial_address() const {
    lexer_.fail("the eight bytes of an address must stand together, in order");
  }

  [[nodiscard]] u64 bits_for_element(Constant value) const {
    const bool takes_float = variable_.type == Type::f32 || variable_.type == Type::f64 ||
                             (!value.is_integer() && (variable_.type == Type::b32 || variable_.type == Type::b64));
    if (!takes_float) {
      if (!value.is_integer()) { lexer_.fail(cited(variable_.name) + " cannot hold a floating-point value"); }
      return value.bits;
    }
    if (value.kind == Constant::Kind::f32) { return value.bits; }
    return width_ == sizeof(f64) ? std::bit_cast<u64>(value.real())
                                 : std::bit_cast<u32>(static_cast<f32>(value.real()));
  }

  void append(u64 bits) {
    for (u32 byte = 0; byte < width_; ++byte) { bytes_.push_back(static_cast<u8>(bits >> (8 * byte))); }
  }

  Lexer& lexer_;
  Variable& variable_;
  std::vector<u8>& bytes_;
  u32 width_;
  u32 address_bytes_read_ = 0;
};

}  // namespace

u64 parse_initialiser(Lexer& lexer, Variable& variable, const std::vector<u64>& extents) {
  return InitialiserParser{lexer, variable}.parse(extents);
}

}  // namespace ptxx::emit
