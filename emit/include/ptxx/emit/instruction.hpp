// One statement of a function's body, with its operands.
#pragma once

#include <ptxx/emit/vocabulary.hpp>

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

namespace ptxx::emit {

/// Register `number` of `Function::registers[family]`.
struct Register {
  u32 family = 0;
  u32 number = 0;

  friend bool operator==(Register, Register) = default;
};

/// An operand. Which members count depends on its kind.
struct Operand {
  enum class Kind : u8 {
    reg,      ///< `reg`, with `!` before it if `negated`.
    integer,  ///< `value`.
    f32,      ///< The bits in `value`, as `0f3F800000`.
    f64,      ///< The bits in `value`, as `0d3FF0000000000000`.
    special,  ///< The `Special` in `value`.
    name,     ///< `Function::names[name]` plus `value`: a variable, parameter, label or function.
    sink,     ///< `_`.
    address,  ///< `[items[0]+value]`; any further items follow after commas.
    vector,   ///< `{items...}`.
    pair,     ///< `items[0]|items[1]`.
    list,     ///< `(items...)`, in a call.
  };

  Kind kind = Kind::sink;
  bool negated = false;
  /// Whether a register is followed by `Function::names[name]`, such as ".b0". Only `Opcode::other` has these.
  bool has_selector = false;
  u32 name = 0;
  Register reg{};
  i64 value = 0;
  std::vector<Operand> items{};

  static Operand of(Register reg) { return {.kind = Kind::reg, .reg = reg}; }
  static Operand of(Special special) { return {.kind = Kind::special, .value = static_cast<i64>(special)}; }
  static Operand integer(i64 value) { return {.kind = Kind::integer, .value = value}; }
  static Operand named(u32 name) { return {.kind = Kind::name, .name = name}; }
  static Operand group(Kind kind, std::vector<Operand> items, i64 offset = 0) {
    return {.kind = kind, .value = offset, .items = std::move(items)};
  }
};

/// The few words of one kind in a mnemonic, in their order.
template <class Word, std::size_t Capacity>
class Words {
 public:
  static constexpr std::size_t capacity = Capacity;

  constexpr Words() = default;
  constexpr Words(std::initializer_list<Word> words) {
    for (const Word word : words) { push_back(word); }
  }

  constexpr void push_back(Word word) {
    words_.at(size_) = word;
    ++size_;
  }
  [[nodiscard]] constexpr bool contains(Word word) const {
    bool found = false;
    for (const Word own : *this) { found = found || own == word; }
    return found;
  }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr const Word* begin() const { return words_.data(); }
  [[nodiscard]] constexpr const Word* end() const { return words_.data() + size_; }
  constexpr Word operator[](std::size_t index) const { return words_.at(index); }

 private:
  std::array<Word, Capacity> words_{};
  u8 size_ = 0;
};

using Modifiers = Words<Modifier, 9>;
using Types = Words<Type, 4>;

/// The `@p` or `@!p` before an instruction.
struct Guard {
  Register predicate;
  bool negated = false;
};

/// A `.loc`: line `line` of `Module::files[file - 1]`. File 0 means that there is none.
struct Location {
  u32 file = 0;
  u32 line = 0;

  friend bool operator==(Location, Location) = default;
};

/// An instruction, printed as `@guard opcode.modifiers.types operands;`, or a label, comment or directive.
struct Instruction {
  Opcode opcode = Opcode::other;
  Modifiers modifiers;
  Types types;
  std::vector<Operand> operands;
  std::optional<Guard> guard;
  /// For the opcodes that have a text, its index in `Function::names`.
  u32 text = 0;
  /// How many control constructs enclose it, which sets its indentation.
  u32 depth = 0;
  Location location;
  /// The line of the PTX text that it was parsed from, or 0.
  u32 line = 0;
};

/// What an instruction needs, judged by its words and their combination.
[[nodiscard]] Requirement requirement_of(const Instruction& instruction);

}  // namespace ptxx::emit
