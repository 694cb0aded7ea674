// Statements as text. Every traced instruction passes through here.
#include "text/print.hpp"
#include "text/syntax.hpp"
#include "text/writer.hpp"

#include <ptxx/emit/text.hpp>

#include <algorithm>

namespace ptxx::emit {
namespace {

// Operands start this far from the start of their instruction, unless the mnemonic is longer.
constexpr std::size_t mnemonic_width = 24;
static_assert(indent_width * (deepest_indent + 1) <= Writer::most_spaces && mnemonic_width <= Writer::most_spaces);

constexpr std::array opcode_texts{
#define PTXX_OPCODE(name, spelling, sm, version) ShortText{spelling},
#include <ptxx/emit/vocabulary.def>
};
constexpr std::array modifier_texts{
#define PTXX_MODIFIER(name, spelling, sm, version) ShortText{ends_shape(Modifier::name) ? spelling : "." spelling},
#include <ptxx/emit/vocabulary.def>
};
constexpr std::array type_texts{
#define PTXX_TYPE(name, bits, kind, sm, version) ShortText{"." #name},
#include <ptxx/emit/vocabulary.def>
};
constexpr ShortText comma{", "};
constexpr ShortText bar{"|"};

class StatementPrinter {
 public:
  StatementPrinter(Writer& out, const Function& function) : out_(out), function_(function) {
    for (std::size_t index = 0; index < std::min(function.registers.size(), prefixes_.size()); ++index) {
      const RegisterFamily& family = function.registers[index];
      if (family.count && family.name.size() <= ShortText::capacity) { prefixes_.at(index) = ShortText{family.name}; }
    }
  }

  void line(const Instruction& instruction) {
    const u32 depth = std::min(instruction.depth, deepest_indent);
    const std::size_t indent = std::size_t{indent_width} * (instruction.opcode == Opcode::label ? depth : depth + 1);
    if (instruction.opcode <= Opcode::other) { locate(instruction.location, indent); }
    out_.spaces(indent);
    statement(instruction, mnemonic_width);
    out_ += '\n';
  }

  void statement(const Instruction& instruction, std::size_t width) {
    if (instruction.opcode == Opcode::comment) {
      append_comment(out_.flush(), function_.names.at(instruction.text));
      return;
    }
    const std::size_t operand_column = out_.size() + width;
    if (instruction.guard) {
      out_ += instruction.guard->negated ? "@!" : "@";
      reg(instruction.guard->predicate);
      out_ += ' ';
    }
    mnemonic(instruction);
    if (!instruction.operands.empty()) {
      out_.spaces(std::max(operand_column, out_.size() + 1) - out_.size());
      operands(instruction.operands, comma);
    }
    if (instruction.opcode == Opcode::label) {
      out_ += ':';
    } else if (instruction.opcode != Opcode::directive || !function_.names.at(instruction.text).ends_with(';')) {
      out_ += ';';
    }
  }

  void mnemonic(const Instruction& instruction) {
    if (instruction.opcode >= Opcode::other) {
      out_ += function_.names.at(instruction.text);
      return;
    }
    out_ += opcode_texts.at(static_cast<u8>(instruction.opcode));
    for (const Modifier modifier : instruction.modifiers) { out_ += modifier_texts.at(static_cast<u8>(modifier)); }
    for (const Type type : instruction.types) { out_ += type_texts.at(static_cast<u8>(type)); }
  }

 private:
  void locate(Location location, std::size_t indent) {
    if (location.file == 0 || location == location_) { return; }
    location_ = location;
    out_.spaces(indent);
    static constexpr ShortText opening{".loc "};
    static constexpr ShortText closing{" 0\n"};
    out_ += opening;
    out_.decimal(location.file);
    out_ += ' ';
    out_.decimal(location.line);
    out_ += closing;
  }

  void float_bits(std::string_view prefix, i64 bits, int width) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    out_ += prefix;
    for (int shift = width - 4; shift >= 0; shift -= 4) { out_ += digits[(static_cast<u64>(bits) >> shift) & 15]; }
  }

  [[gnu::always_inline]] void reg(Register reg) {
    if (reg.family >= prefixes_.size() || prefixes_.at(reg.family).size() == 0) { return unusual_reg(reg); }
    out_ += prefixes_.at(reg.family);
    out_.decimal(reg.number);
  }

  [[gnu::noinline]] void unusual_reg(Register reg) {
    const RegisterFamily& family = function_.registers.at(reg.family);
    out_ += family.name;
    if (family.count) { out_.decimal(reg.number); }
  }

  void offset(i64 value) {
    if (value == 0) { return; }
    out_ += '+';
    out_.decimal(value);
  }

  void operands(const std::vector<Operand>& items, const ShortText& separator) {
    for (const Operand& item : items) {
      if (&item != items.data()) { out_ += separator; }
      const bool is_plain_register = item.kind == Operand::Kind::reg && !item.negated && !item.has_selector;
      is_plain_register ? reg(item.reg) : operand(item);
    }
  }

  void enclosed(char open, const std::vector<Operand>& items, char close) {
    out_ += open;
    operands(items, comma);
    out_ += close;
  }

  void address(const Operand& address) {
    out_ += '[';
    for (const Operand& item : address.items) {
      const bool is_base = &item == address.items.data();
      if (!is_base) { out_ += ", "; }
      operand(item);
      if (is_base) { offset(address.value); }
    }
    out_ += ']';
  }

  void operand(const Operand& operand) {
    using Kind = Operand::Kind;
    switch (operand.kind) {
      case Kind::reg:
        if (operand.negated) { out_ += '!'; }
        reg(operand.reg);
        if (operand.has_selector) { out_ += function_.names.at(operand.name); }
        break;
      case Kind::integer: out_.decimal(operand.value); break;
      case Kind::f32: float_bits("0f", operand.value, 32); break;
      case Kind::f64: float_bits("0d", operand.value, 64); break;
      case Kind::special: out_ += spelling(static_cast<Special>(operand.value)); break;
      case Kind::name:
        out_ += function_.names.at(operand.name);
        offset(operand.value);
        break;
      case Kind::sink: out_ += '_'; break;
      case Kind::address: address(operand); break;
      case Kind::vector: enclosed('{', operand.items, '}'); break;
      case Kind::pair: operands(operand.items, bar); break;
      case Kind::list: enclosed('(', operand.items, ')'); break;
    }
  }

  Writer& out_;
  const Function& function_;
  // The names of the first few families of registers, where they are short and take a number.
  std::array<ShortText, 8> prefixes_{};
  Location location_;
};

}  // namespace

void append_body(std::string& out, const Function& function) {
  Writer writer{out};
  StatementPrinter printer{writer, function};
  for (const Instruction& instruction : function.body) { printer.line(instruction); }
  writer.flush();
}

void append_body(std::string& out, const Function& function, KernelBodies& bodies, std::size_t kernel) {
  Writer writer{out};
  StatementPrinter printer{writer, function};
  const std::size_t size = bodies.size(kernel);
  for (std::size_t index = 0; index < size; ++index) { printer.line(bodies.statement(kernel, index)); }
  writer.flush();
}

std::string print(const Instruction& instruction, const Function& function) {
  std::string out;
  Writer writer{out};
  StatementPrinter{writer, function}.statement(instruction, 0);
  return writer.flush();
}

std::string mnemonic(const Instruction& instruction, const Function& function) {
  std::string out;
  Writer writer{out};
  StatementPrinter{writer, function}.mnemonic(instruction);
  return writer.flush();
}

}  // namespace ptxx::emit
