#include "text/parse/instruction.hpp"

#include "text/parse/constant.hpp"
#include "text/syntax.hpp"

#include <algorithm>

namespace ptxx::emit {
namespace {

using OperandKind = Operand::Kind;

std::string_view before_dot(std::string_view word) { return word.substr(0, word.find('.')); }

// The longest run of leading words that is an opcode, since `cp.async.bulk` starts as `cp.async` does.
std::optional<Opcode> take_opcode(std::string_view& mnemonic) {
  constexpr int most_words = 4;
  std::optional<Opcode> opcode;
  std::size_t end = 0;
  for (int words = 0; words < most_words && end < mnemonic.size(); ++words) {
    end = std::min(mnemonic.find('.', end + 1), mnemonic.size());
    if (const std::optional<Opcode> longer = find_word<Opcode>(mnemonic.substr(0, end))) { opcode = longer; }
  }
  if (opcode) { mnemonic.remove_prefix(spelling(*opcode).size()); }
  return opcode;
}

template <class Word, std::size_t Capacity>
bool add_word(Words<Word, Capacity>& words, std::string_view text) {
  const std::optional<Word> word = find_word<Word>(text);
  if (!word || words.size() == Capacity) { return false; }
  words.push_back(*word);
  return true;
}

bool add_modifier(Modifiers& modifiers, std::string_view word) {
  const auto add = [&](std::string_view part, bool is_end) {
    return add_word(modifiers, part) && ends_shape(modifiers[modifiers.size() - 1]) == is_end;
  };
  const bool is_shape = word.size() > 1 && word[0] == 'm' && is_digit(word[1]);
  const std::size_t depth = is_shape ? word.find('k') : std::string_view::npos;
  return add(word.substr(0, depth), false) && (depth == std::string_view::npos || add(word.substr(depth), true));
}

// Gives `Opcode::other` and no words unless the vocabulary has them all.
Instruction decode(std::string_view mnemonic) {
  const std::optional<Opcode> opcode = take_opcode(mnemonic);
  if (!opcode) { return {}; }
  Instruction instruction{.opcode = *opcode};
  while (!mnemonic.empty()) {
    const std::string_view word = before_dot(mnemonic.substr(1));
    if (!add_word(instruction.types, word) && !add_modifier(instruction.modifiers, word)) { return {}; }
    mnemonic.remove_prefix(word.size() + 1);
  }
  return instruction;
}

// PTX's predefined registers that the vocabulary lacks, told apart so that an undeclared register is still an error.
bool is_other_special(std::string_view name) {
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"%aggr_smem_size", "%clock_hi", "%cluster", "%ctaid", "%current_graph_exec", "%envreg", "%globaltimer_",
       "%is_explicit_cluster", "%ncluster", "%nctaid", "%ntid", "%pm", "%reserved_smem_offset_", "%tid"});
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

Operand constant_operand(Constant value) {
  const OperandKind real = value.kind == Constant::Kind::f32 ? OperandKind::f32 : OperandKind::f64;
  return {.kind = value.is_integer() ? OperandKind::integer : real, .value = static_cast<i64>(value.bits)};
}

bool at_negated_name(const Lexer& lexer) {
  if (!lexer.at("!")) return false;
  Lexer ahead = lexer;
  ahead.take();
  return at_name(ahead);
}

Register parse_predicate(Lexer& lexer, const Scopes& scopes) {
  const std::optional<Scopes::FoundRegister> found = scopes.find_register(lexer.peek().text);
  if (!found) { lexer.fail_expecting("a declared predicate"); }
  lexer.take();
  return found->first;
}

class OperandParser {
 public:
  OperandParser(Lexer& lexer, Scopes& scopes, bool is_call) : lexer_(lexer), scopes_(scopes), is_call_(is_call) {}

  std::vector<Operand> parse_until(std::string_view close) {
    constexpr std::size_t usual_count = 3;
    std::vector<Operand> operands;
    if (lexer_.accept(close)) { return operands; }
    operands.reserve(usual_count);
    do { operands.push_back(parse_operand()); } while (lexer_.accept(","));
    lexer_.expect(close);
    return operands;
  }

  [[nodiscard]] bool met_unknown_word() const { return met_unknown_word_; }

 private:
  Operand parse_operand() {
    Operand first = parse_single();
    if (!lexer_.accept("|")) { return first; }
    return Operand::group(OperandKind::pair, {std::move(first), parse_single()});
  }

  Operand parse_single() {
    if (at_name(lexer_)) {
      Operand operand = parse_named();
      if (operand.kind == OperandKind::name) { operand.value = parse_offset(lexer_); }
      return operand;
    }
    if (at_negated_name(lexer_)) {
      lexer_.take();
      return {.kind = OperandKind::reg, .negated = true, .reg = parse_predicate(lexer_, scopes_)};
    }
    const Lexer::Nested nested{lexer_};
    if (lexer_.accept("[")) { return parse_address(); }
    if (lexer_.accept("{")) {
      if (lexer_.at("}")) { lexer_.fail_expecting("a value"); }
      return Operand::group(OperandKind::vector, parse_until("}"));
    }
    if (is_call_ && lexer_.accept("(")) { return Operand::group(OperandKind::list, parse_until(")")); }
    return constant_operand(parse_constant(lexer_));
  }

  Operand parse_address() {
    Operand address{.kind = OperandKind::address};
    address.items.push_back(at_name(lexer_) ? parse_named() : Operand::integer(parse_integer(lexer_)));
    if (address.items.front().kind == OperandKind::vector) { lexer_.fail("a vector cannot be an address"); }
    address.value = parse_offset(lexer_);
    while (lexer_.accept(",")) { address.items.push_back(parse_operand()); }
    lexer_.expect("]");
    return address;
  }

  Operand parse_named() {
    const Token token = lexer_.take();
    if (token.text == "_") { return {}; }
    const std::string_view name = before_dot(token.text);
    if (const std::optional<Scopes::FoundRegister> found = scopes_.find_register(name)) {
      return select(*found, token.text.substr(name.size()), token);
    }
    if (const std::optional<Special> special = find_word<Special>(token.text)) {
      scopes_.keep_visible(name);
      return Operand::of(*special);
    }
    if (is_other_special(name)) {
      scopes_.keep_visible(name);
      met_unknown_word_ = true;
      return Operand::named(scopes_.refer_to_text(std::string{token.text}));
    }
    return Operand::named(scopes_.refer_to(token));
  }

  Operand select(Scopes::FoundRegister found, std::string_view selector, const Token& token) {
    const auto lane = [&](u32 index) { return Operand::of(Register{found.first.family, found.first.number + index}); };
    if (found.lanes == 1) {
      Operand operand = lane(0);
      if (!selector.empty()) {
        operand.has_selector = met_unknown_word_ = true;
        operand.name = scopes_.refer_to_text(std::string{selector});
      }
      return operand;
    }
    constexpr auto lane_names = std::to_array<std::string_view>({".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"});
    Operand whole{.kind = OperandKind::vector};
    for (u32 index = 0; index < found.lanes; ++index) {
      if (selector == lane_names.at(index) || selector == lane_names.at(index + 4)) { return lane(index); }
      whole.items.push_back(lane(index));
    }
    if (!selector.empty()) { fail_at(token.line, cited(token.text) + " is not a lane of that vector"); }
    const Lexer::Nested nested{lexer_};
    return whole;
  }

  Lexer& lexer_;
  Scopes& scopes_;
  bool is_call_;
  bool met_unknown_word_ = false;
};

}  // namespace

Guard parse_guard(Lexer& lexer, const Scopes& scopes) {
  const bool negated = lexer.accept("!");
  return {.predicate = parse_predicate(lexer, scopes), .negated = negated};
}

Instruction parse_instruction(Lexer& lexer, Scopes& scopes, const Token& first) {
  if (!is_alphabetic(first.text.front())) { fail_at(first.line, cited(first.text) + " is not an instruction"); }
  std::string mnemonic{first.text};
  while (lexer.at(Token::Kind::directive)) { mnemonic += lexer.take().text; }
  OperandParser parser{lexer, scopes, before_dot(mnemonic) == "call"};
  std::vector<Operand> operands = parser.parse_until(";");
  Instruction instruction = parser.met_unknown_word() ? Instruction{} : decode(mnemonic);
  if (instruction.opcode == Opcode::other) { instruction.text = scopes.refer_to_text(std::move(mnemonic)); }
  instruction.operands = std::move(operands);
  return instruction;
}

}  // namespace ptxx::emit
