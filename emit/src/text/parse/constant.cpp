#include "text/parse/constant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

namespace ptxx::emit {
namespace {

using ConstantKind = Constant::Kind;

Constant truth(bool value) { return {ConstantKind::signed_integer, value ? 1U : 0U}; }
Constant from_real(f64 value) { return {ConstantKind::f64, std::bit_cast<u64>(value)}; }

template <class Number, class Format>
std::optional<Number> read_whole(std::string_view text, Format format) {
  Number value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value, format);
  return failure == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

std::optional<Constant> read_digits(std::string_view digits, int base) {
  const bool has_suffix = digits.ends_with('U');
  const std::optional<u64> bits = read_whole<u64>(digits.substr(0, digits.size() - (has_suffix ? 1 : 0)), base);
  if (!bits) { return std::nullopt; }
  const bool is_unsigned = has_suffix || static_cast<i64>(*bits) < 0;
  return Constant{is_unsigned ? ConstantKind::unsigned_integer : ConstantKind::signed_integer, *bits};
}

std::optional<Constant> read_float_bits(std::string_view digits, ConstantKind kind, std::size_t length) {
  const std::optional<u64> bits = read_whole<u64>(digits, 16);
  return bits && digits.size() == length ? std::optional{Constant{kind, *bits}} : std::nullopt;
}

std::optional<Constant> read_literal(std::string_view text) {
  const bool has_prefix = text.size() > 2 && text.front() == '0';
  constexpr char lower_case = 0x20;
  switch (has_prefix ? text[1] | lower_case : 0) {
    case 'x': return read_digits(text.substr(2), 16);
    case 'b': return read_digits(text.substr(2), 2);
    case 'f': return read_float_bits(text.substr(2), ConstantKind::f32, 8);
    case 'd': return read_float_bits(text.substr(2), ConstantKind::f64, 16);
    default: break;
  }
  if (text.find_first_of(".eE") == std::string_view::npos) { return read_digits(text, text.front() == '0' ? 8 : 10); }
  const std::optional<f64> value = read_whole<f64>(text, std::chars_format::general);
  return value ? std::optional{from_real(*value)} : std::nullopt;
}

Constant parse_literal(Lexer& lexer) {
  const Token token = lexer.expect(Token::Kind::number, "a number");
  const std::optional<Constant> value = read_literal(token.text);
  if (!value) { fail_at(token.line, cited(token.text) + " is not a number that fits 64 bits"); }
  return *value;
}

u64 integer_bits(const Lexer& lexer, Constant value) {
  if (!value.is_integer()) { lexer.fail("an integer is needed here, not a floating-point number"); }
  return value.bits;
}

Constant negate(Constant value) {
  if (value.is_integer()) { return {value.kind, 0 - value.bits}; }
  return {value.kind, value.bits ^ (u64{1} << (value.kind == ConstantKind::f32 ? 31 : 63))};
}

Constant parse_unary(Lexer& lexer) {
  constexpr u64 warp_size = 32;
  if (lexer.at(Token::Kind::number)) { return parse_literal(lexer); }
  if (lexer.accept("WARP_SZ")) { return {ConstantKind::signed_integer, warp_size}; }
  // A negative number nests no deeper than a positive one, since the printer may write either for the other.
  const bool is_negative = lexer.accept("-");
  if (is_negative && lexer.at(Token::Kind::number)) return negate(parse_literal(lexer));
  const Lexer::Nested nested{lexer};
  if (is_negative) return negate(parse_unary(lexer));
  if (lexer.accept("+")) { return parse_unary(lexer); }
  if (lexer.accept("!")) { return truth(integer_bits(lexer, parse_unary(lexer)) == 0); }
  if (lexer.accept("~")) { return {ConstantKind::unsigned_integer, ~integer_bits(lexer, parse_unary(lexer))}; }
  if (!lexer.accept("(")) { lexer.fail_expecting("a value"); }
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const bool is_signed = lexer.take().text == ".s64";
    lexer.expect(")");
    return {is_signed ? ConstantKind::signed_integer : ConstantKind::unsigned_integer,
            integer_bits(lexer, parse_unary(lexer))};
  }
  const Constant value = parse_constant(lexer);
  lexer.expect(")");
  return value;
}

// 0 for a token that is not a binary operator.
int precedence_of(const Token& token) {
  static constexpr auto operators = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                                     {"&&", 2},
                                                                                     {"|", 3},
                                                                                     {"^", 4},
                                                                                     {"&", 5},
                                                                                     {"==", 6},
                                                                                     {"!=", 6},
                                                                                     {"<", 7},
                                                                                     {">", 7},
                                                                                     {"<=", 7},
                                                                                     {">=", 7},
                                                                                     {"<<", 8},
                                                                                     {">>", 8},
                                                                                     {"+", 9},
                                                                                     {"-", 9},
                                                                                     {"*", 10},
                                                                                     {"/", 10},
                                                                                     {"%", 10}});
  for (const auto& [symbol, precedence] : operators) {
    if (token.text == symbol) { return precedence; }
  }
  return 0;
}

template <class Number>
std::optional<Constant> compare(std::string_view symbol, Number left, Number right) {
  if (symbol == "==") { return truth(left == right); }
  if (symbol == "!=") { return truth(left != right); }
  if (symbol == "<") { return truth(left < right); }
  if (symbol == ">") { return truth(left > right); }
  if (symbol == "<=") { return truth(left <= right); }
  if (symbol == ">=") { return truth(left >= right); }
  return std::nullopt;
}

Constant combine_reals(const Token& operation, f64 left, f64 right) {
  if (const std::optional<Constant> result = compare(operation.text, left, right)) { return *result; }
  switch (operation.text.front()) {
    case '+': return from_real(left + right);
    case '-': return from_real(left - right);
    case '*': return from_real(left * right);
    case '/': return from_real(left / right);
    default: fail_at(operation.line, cited(operation.text) + " needs integers");
  }
}

Constant divide(const Token& operation, ConstantKind kind, u64 left, u64 right) {
  if (right == 0) { fail_at(operation.line, "this constant divides by zero"); }
  if (operation.text == "%") { return {ConstantKind::unsigned_integer, left % right}; }
  if (kind == ConstantKind::unsigned_integer) { return {kind, left / right}; }
  if (static_cast<i64>(right) == -1) { return negate({kind, left}); }
  return {kind, static_cast<u64>(static_cast<i64>(left) / static_cast<i64>(right))};
}

Constant shift_right(Constant value, u64 count) {
  if (value.kind == ConstantKind::unsigned_integer) { return {value.kind, value.bits >> count}; }
  return {value.kind, static_cast<u64>(static_cast<i64>(value.bits) >> count)};
}

Constant combine(const Token& operation, Constant left, Constant right) {
  if (!left.is_integer() || !right.is_integer()) { return combine_reals(operation, left.real(), right.real()); }
  const std::string_view symbol = operation.text;
  const ConstantKind kind = std::max(left.kind, right.kind);
  const std::optional<Constant> comparison =
      kind == ConstantKind::unsigned_integer
          ? compare(symbol, left.bits, right.bits)
          : compare(symbol, static_cast<i64>(left.bits), static_cast<i64>(right.bits));
  if (comparison) { return *comparison; }
  if (symbol == "&&") { return truth(left.bits != 0 && right.bits != 0); }
  if (symbol == "||") { return truth(left.bits != 0 || right.bits != 0); }
  switch (symbol.front()) {
    case '+': return {kind, left.bits + right.bits};
    case '-': return {kind, left.bits - right.bits};
    case '*': return {kind, left.bits * right.bits};
    case '&': return {kind, left.bits & right.bits};
    case '|': return {kind, left.bits | right.bits};
    case '^': return {kind, left.bits ^ right.bits};
    case '<': return {left.kind, left.bits << (right.bits % 64)};
    case '>': return shift_right(left, right.bits % 64);
    default: return divide(operation, kind, left.bits, right.bits);
  }
}

Constant parse_binary(Lexer& lexer, int weaker) {
  Constant value = parse_unary(lexer);
  while (precedence_of(lexer.peek()) > weaker) {
    const Token operation = lexer.take();
    value = combine(operation, value, parse_binary(lexer, precedence_of(operation)));
  }
  return value;
}

}  // namespace

f64 Constant::real() const {
  if (kind == Kind::f64) { return std::bit_cast<f64>(bits); }
  if (kind == Kind::f32) { return std::bit_cast<f32>(static_cast<u32>(bits)); }
  return kind == Kind::signed_integer ? static_cast<f64>(static_cast<i64>(bits)) : static_cast<f64>(bits);
}

bool at_name(const Lexer& lexer) { return lexer.at(Token::Kind::word) && !lexer.at("WARP_SZ"); }

Constant parse_constant(Lexer& lexer) {
  const Constant condition = parse_binary(lexer, 0);
  if (!lexer.accept("?")) { return condition; }
  const Lexer::Nested nested{lexer};
  const Constant if_true = parse_constant(lexer);
  lexer.expect(":");
  const Constant if_false = parse_constant(lexer);
  return integer_bits(lexer, condition) != 0 ? if_true : if_false;
}

i64 parse_integer(Lexer& lexer) { return static_cast<i64>(integer_bits(lexer, parse_constant(lexer))); }

i64 parse_offset(Lexer& lexer) { return lexer.accept("+") || lexer.at("-") ? parse_integer(lexer) : 0; }

u64 parse_count(Lexer& lexer, u64 most) {
  const u32 line = lexer.peek().line;
  const u64 count = integer_bits(lexer, parse_literal(lexer));
  if (count > most) { fail_at(line, fmt::format("{} is over the limit of {} here", count, most)); }
  return count;
}

}  // namespace ptxx::emit
