// PTX text as tokens, read one at a time.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace ptxx::emit {

/// Throws the `compile` error for a line of PTX.
[[noreturn]] void fail_at(u32 line, const std::string& message);

/// `text` in quotes for a message, cut short if it is long.
[[nodiscard]] std::string cited(std::string_view text);

struct Token {
  enum class Kind : u8 {
    word,       ///< A name with any dotted parts that touch it: `%r1`, `%tid.x`, `ld.global.u32`.
    directive,  ///< One dotted word, with its dot.
    number,
    string,  ///< With its quotes.
    symbol,
    end,
  };

  Kind kind = Kind::end;
  std::string_view text;
  u32 line = 1;
  /// How many spaces its line starts with.
  u32 indent = 0;
};

class Lexer {
 public:
  /// Counts one level of nesting while it lives, and refuses too many.
  class Nested {
   public:
    explicit Nested(Lexer& lexer);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --lexer_.nesting_; }

   private:
    Lexer& lexer_;
  };

  explicit Lexer(std::string_view text, u32 first_line = 1);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }
  /// The `//` comments that have a line to themselves just before `peek()`, without their slashes.
  [[nodiscard]] const std::vector<Token>& comments() const { return comments_; }

  Token take();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view description);
  /// Takes a name that may be declared.
  Token expect_identifier();
  /// Takes a string, and gives the text that it stands for.
  std::string expect_string();
  /// Takes the tokens up to and including a semicolon, and gives them as one line.
  std::string take_statement();
  /// At an opening brace, passes all up to and including the one that closes it, without making tokens.
  void skip_block();

  [[noreturn]] void fail(const std::string& message) const { fail_at(token_.line, message); }
  [[noreturn]] void fail_expecting(std::string_view description) const;

 private:
  [[nodiscard]] char ahead(std::size_t count = 0) const {
    return position_ + count < text_.size() ? text_[position_ + count] : '\0';
  }
  void step();
  void skip_blanks();
  void skip_line_comment();
  void skip_block_comment();
  void skip_name();
  void skip_dotted_word();
  void skip_number();
  void skip_string();
  void skip_symbol();
  Token::Kind skip_token();

  std::string_view text_;
  std::size_t position_ = 0;
  u32 line_;
  u32 indent_ = 0;
  bool line_is_blank_ = true;
  u32 nesting_ = 0;
  Token token_;
  std::vector<Token> comments_;
};

}  // namespace ptxx::emit
