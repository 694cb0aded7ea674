// From text such as "price * quantity > 1000 and not (region = 3)" to a Filter.
#pragma once

#include "filter.hpp"

#include <ptxx/emit/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace samples {

/// Climbs the operators' precedence, and checks on the way that numbers and conditions are in their places.
class FilterParser {
 public:
  static constexpr int deepest_nesting = 100;
  static constexpr std::size_t most_steps = 10'000;

  FilterParser(std::string_view text, std::vector<std::string> columns) : text_(text), columns_(std::move(columns)) {}

  /// Throws a `configuration` error that says what is wrong, and where.
  Filter parse() && {
    advance();
    const Kind kind = expression(0, 0);
    if (!token_.empty()) { refuse(token_, fmt::format("expected an operator or the end, but found {}", found())); }
    if (kind != Kind::condition) { refuse(text_, "this is a number, not a condition; compare it with something"); }
    return std::move(steps_);
  }

 private:
  enum class Kind : u8 { number, condition };

  struct Operator {
    std::string_view spelling;
    int precedence;
    Action action;
    Kind takes;
    Kind gives;
  };

  static constexpr Kind number = Kind::number;
  static constexpr Kind condition = Kind::condition;
  static constexpr std::array<Operator, 2> prefixes{
      {{"not", 3, Action::invert, condition, condition}, {"-", 7, Action::negate, number, number}}};
  static constexpr std::array<Operator, 13> infixes{{{"or", 1, Action::either, condition, condition},
                                                     {"and", 2, Action::both, condition, condition},
                                                     {"<", 4, Action::less, number, condition},
                                                     {"<=", 4, Action::less_equal, number, condition},
                                                     {">", 4, Action::greater, number, condition},
                                                     {">=", 4, Action::greater_equal, number, condition},
                                                     {"=", 4, Action::equal, number, condition},
                                                     {"==", 4, Action::equal, number, condition},
                                                     {"!=", 4, Action::not_equal, number, condition},
                                                     {"+", 5, Action::add, number, number},
                                                     {"-", 5, Action::subtract, number, number},
                                                     {"*", 6, Action::multiply, number, number},
                                                     {"/", 6, Action::divide, number, number}}};

  // Takes the operators that bind more tightly than `above`.
  Kind expression(int above, int depth) {
    Kind left = operand(depth);
    while (true) {
      const auto* const infix = std::ranges::find(infixes, token_, &Operator::spelling);
      if (infix == infixes.end() || infix->precedence <= above) { return left; }
      require_operand(*infix, token_, left);
      left = finish_operator(*infix, depth);
    }
  }

  Kind finish_operator(const Operator& op, int depth) {
    const std::string_view place = advance();
    require_operand(op, place, expression(op.precedence, depth));
    add({op.action});
    return op.gives;
  }

  Kind operand(int depth) {
    if (depth > deepest_nesting) { refuse(token_, fmt::format("it nests more than {} deep", deepest_nesting)); }
    if (const auto* prefix = std::ranges::find(prefixes, token_, &Operator::spelling); prefix != prefixes.end()) {
      return finish_operator(*prefix, depth + 1);
    }
    if (token_ == "(") {
      advance();
      const Kind kind = expression(0, depth + 1);
      if (token_ != ")") { refuse(token_, fmt::format("expected an operator or ')', but found {}", found())); }
      advance();
      return kind;
    }
    add(starts_number(token_) ? literal() : column());
    advance();
    return number;
  }

  [[nodiscard]] Step literal() const {
    Step step{Action::number};
    const auto [end, error] = std::from_chars(token_.begin(), token_.end(), step.number);
    if (error != std::errc{} || end != token_.end()) { refuse(token_, found() + " is not a number that f64 holds"); }
    return step;
  }

  [[nodiscard]] Step column() const {
    const auto place = std::ranges::find(columns_, token_);
    if (place != columns_.end()) { return {Action::column, static_cast<std::size_t>(place - columns_.begin())}; }
    refuse(token_,
           fmt::format("expected a number, '(' or a column ({}), but found {}", fmt::join(columns_, ", "), found()));
  }

  void require_operand(const Operator& op, std::string_view place, Kind given) const {
    if (given == op.takes) { return; }
    refuse(place,
           fmt::format("'{}' takes {}", op.spelling,
                       given == number ? "conditions, not numbers" : "numbers; join conditions with 'and' or 'or'"));
  }

  void add(const Step& step) {
    if (steps_.size() == most_steps) {
      refuse(token_, fmt::format("it has more than {} terms and operators", most_steps));
    }
    steps_.push_back(step);
  }

  static bool starts_number(std::string_view text) { return text.find_first_of("0123456789.") == 0; }
  // Bytes above ASCII count as letters, so that a message never cuts a character in two.
  static bool is_in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c > 0x7f; }

  /// Moves to the next token, which is empty at the end, and returns the one that it leaves.
  std::string_view advance() {
    std::string_view rest = text_.substr(offset_of(token_) + token_.size());
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    const auto goes_on = [&](std::size_t at) {
      if (!is_in_word(static_cast<unsigned char>(rest[0]))) {
        return at == 1 && rest[at] == '=' && rest.find_first_of("<>=!") == 0;
      }
      const bool in_exponent = starts_number(rest.substr(0, 1)) && (rest[at - 1] == 'e' || rest[at - 1] == 'E');
      return is_in_word(static_cast<unsigned char>(rest[at])) || (in_exponent && (rest[at] == '-' || rest[at] == '+'));
    };
    std::size_t length = 1;
    while (length < rest.size() && goes_on(length)) { ++length; }
    return std::exchange(token_, rest.substr(0, length));
  }

  [[nodiscard]] std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }
  [[nodiscard]] std::string found() const { return token_.empty() ? "the end" : fmt::format("'{:.40}'", token_); }

  [[noreturn]] void refuse(std::string_view place, const std::string& reason) const {
    throw Error(ErrorKind::configuration, fmt::format("filter, at character {}: {}", offset_of(place) + 1, reason));
  }

  std::string_view text_;
  std::vector<std::string> columns_;
  std::string_view token_ = text_.substr(0, 0);
  Filter steps_;
};

}  // namespace samples
