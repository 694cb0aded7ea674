#include "text/parse/lexer.hpp"

#include "text/syntax.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::emit {

void fail_at(u32 line, const std::string& message) {
  throw Error(ErrorKind::compile, fmt::format("PTX line {}: {}", line, message));
}

std::string cited(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("'{}{}'", text.substr(0, longest), text.size() > longest ? "..." : "");
}

Lexer::Nested::Nested(Lexer& lexer) : lexer_(lexer) {
  if (lexer.nesting_ == limits::nesting) {
    lexer.fail(fmt::format("this is nested deeper than the limit of {} levels", limits::nesting));
  }
  ++lexer.nesting_;
}

Lexer::Lexer(std::string_view text, u32 first_line) : text_(text), line_(first_line), token_{.line = first_line} {
  take();
}

Token Lexer::take() {
  const Token taken = token_;
  comments_.clear();
  skip_blanks();
  const std::size_t start = position_;
  const Token::Kind kind = skip_token();
  // A truncated text is reported where it stops, not on the empty lines after that.
  token_ = {kind, text_.substr(start, position_ - start), kind == Token::Kind::end ? taken.line : line_, indent_};
  line_is_blank_ = false;
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) { return false; }
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) { fail_expecting(cited(text)); }
}

Token Lexer::expect(Token::Kind kind, std::string_view description) {
  if (!at(kind)) { fail_expecting(description); }
  return take();
}

Token Lexer::expect_identifier() {
  if (!is_identifier(token_.text)) { fail_expecting("a name"); }
  return take();
}

std::string Lexer::expect_string() {
  const std::string_view text = expect(Token::Kind::string, "a string").text;
  return unescape(text.substr(1, text.size() - 2));
}

std::string Lexer::take_statement() {
  std::string text;
  while (!accept(";")) {
    if (at(Token::Kind::end) || at("{") || at("}")) { fail_expecting("';'"); }
    const bool touches =
        text.empty() || text.back() == '(' || text.back() == '[' || at(",") || at(")") || at("[") || at("]");
    if (!touches) { text += ' '; }
    if (at(Token::Kind::string)) {
      append_quoted(text, expect_string());
    } else {
      text += take().text;
    }
  }
  return text + ';';
}

void Lexer::skip_block() {
  static constexpr auto matters = [] {
    std::array<bool, 256> table{};
    for (const char letter : {'{', '}', '"', '/', '\n', '\r', '\0'}) { table.at(static_cast<u8>(letter)) = true; }
    return table;
  }();
  for (std::size_t depth = 1; depth != 0;) {
    const std::string_view rest = text_.substr(position_);
    position_ += static_cast<std::size_t>(
        std::ranges::find_if(rest, [](char letter) { return matters.at(static_cast<u8>(letter)); }) - rest.begin());
    if (position_ == text_.size()) { fail("this '{' has no '}'"); }
    if (ahead() == '"') {
      skip_string();
    } else if (ahead() == '/' && (ahead(1) == '/' || ahead(1) == '*')) {
      skip_blanks();
    } else {
      depth += ahead() == '{' ? 1U : 0U;
      depth -= ahead() == '}' ? 1U : 0U;
      step();
    }
  }
  line_is_blank_ = false;
  take();
}

void Lexer::fail_expecting(std::string_view description) const {
  fail(fmt::format("expected {}, but {}", description,
                   at(Token::Kind::end) ? "the text ends here" : "found " + cited(token_.text)));
}

// Moves over a character of white space or comment. The driver would stop at a NUL, wherever it stands.
void Lexer::step() {
  const char letter = text_[position_++];
  if (letter == '\0') { fail_at(line_, "a NUL byte stands inside the text; PTX is ASCII, not binary or UTF-16"); }
  if (letter == '\n' || (letter == '\r' && ahead() != '\n')) {
    ++line_;
    indent_ = 0;
    line_is_blank_ = true;
  }
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char letter = ahead();
    if (letter == ' ') {
      indent_ += line_is_blank_ ? 1 : 0;
      ++position_;
    } else if ((letter >= '\t' && letter <= '\r') || letter == '\0') {
      step();
    } else if (letter == '/' && ahead(1) == '/') {
      skip_line_comment();
    } else if (letter == '/' && ahead(1) == '*') {
      skip_block_comment();
    } else {
      return;
    }
  }
}

void Lexer::skip_line_comment() {
  position_ += ahead(2) == ' ' ? 3U : 2U;
  const std::size_t start = position_;
  while (position_ < text_.size() && ahead() != '\n' && ahead() != '\r') { step(); }
  if (line_is_blank_) {
    comments_.push_back({Token::Kind::string, text_.substr(start, position_ - start), line_, indent_});
  }
}

void Lexer::skip_block_comment() {
  const std::size_t close = text_.find("*/", position_ + 2);
  if (close == std::string_view::npos) { fail_at(line_, "the comment that starts here has no '*/'"); }
  while (position_ < close + 2) { step(); }
}

void Lexer::skip_name() {
  do { ++position_; } while (continues_name(ahead()));
}

void Lexer::skip_dotted_word() {
  skip_name();
  while (ahead() == ':' && ahead(1) == ':' && continues_name(ahead(2))) {
    ++position_;
    skip_name();
  }
}

void Lexer::skip_number() {
  const bool is_decimal = ahead() != '0' || !is_alphabetic(ahead(1)) || ahead(1) == 'e' || ahead(1) == 'E';
  while (continues_name(ahead()) || ahead() == '.') {
    const bool is_exponent = is_decimal && (ahead() == 'e' || ahead() == 'E');
    position_ += is_exponent && (ahead(1) == '+' || ahead(1) == '-') ? 2U : 1U;
  }
}

void Lexer::skip_string() {
  position_ = text_.find_first_of(std::string_view{"\"\n\r\0", 4}, position_ + 1);
  if (position_ == std::string_view::npos || ahead() != '"') { fail_at(line_, "this string has no closing quote"); }
  ++position_;
}

void Lexer::skip_symbol() {
  constexpr auto pairs = std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
  constexpr std::string_view singles = ",;[]{}()+-@!:<>=|&^~*/%?";
  const char letter = ahead();
  if (static_cast<u8>(letter) > '~' || letter < ' ') {
    fail_at(line_, fmt::format("the byte 0x{:02X} cannot stand here; PTX is printable ASCII", static_cast<u8>(letter)));
  }
  if (singles.find(letter) == std::string_view::npos) { fail_at(line_, fmt::format("'{}' cannot stand here", letter)); }
  position_ += std::find(pairs.begin(), pairs.end(), text_.substr(position_, 2)) != pairs.end() ? 2U : 1U;
}

Token::Kind Lexer::skip_token() {
  if (position_ == text_.size()) { return Token::Kind::end; }
  const char first = ahead();
  if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) {
    skip_number();
    return Token::Kind::number;
  }
  if (continues_name(first) || (first == '%' && continues_name(ahead(1)))) {
    skip_name();
    while (ahead() == '.' && continues_name(ahead(1))) { skip_dotted_word(); }
    return Token::Kind::word;
  }
  if (first == '.' && continues_name(ahead(1))) {
    skip_dotted_word();
    return Token::Kind::directive;
  }
  if (first == '"') {
    skip_string();
    return Token::Kind::string;
  }
  skip_symbol();
  return Token::Kind::symbol;
}

}  // namespace ptxx::emit
