// Literals and constant expressions.
#pragma once

#include "text/parse/lexer.hpp"

#include <limits>

namespace ptxx::emit {

/// The value of a constant expression.
struct Constant {
  enum class Kind : u8 { signed_integer, unsigned_integer, f32, f64 };

  Kind kind = Kind::signed_integer;
  u64 bits = 0;

  [[nodiscard]] bool is_integer() const { return kind <= Kind::unsigned_integer; }
  /// The nearest `f64`.
  [[nodiscard]] f64 real() const;
};

/// Whether the next token is a name, and so cannot start a constant.
[[nodiscard]] bool at_name(const Lexer& lexer);

/// Reads an expression with PTX's operators, which are C's on 64 bits.
[[nodiscard]] Constant parse_constant(Lexer& lexer);

/// Reads a constant that must be an integer.
[[nodiscard]] i64 parse_integer(Lexer& lexer);

/// Reads any `+ constant` or `- constant` after a name or a register.
[[nodiscard]] i64 parse_offset(Lexer& lexer);

/// Reads one integer literal, with no operators.
[[nodiscard]] u64 parse_count(Lexer& lexer, u64 most);
[[nodiscard]] inline u32 parse_u32(Lexer& lexer) {
  return static_cast<u32>(parse_count(lexer, std::numeric_limits<u32>::max()));
}

}  // namespace ptxx::emit
