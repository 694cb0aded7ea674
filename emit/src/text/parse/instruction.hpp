// Instructions and their operands.
#pragma once

#include "text/parse/scopes.hpp"

namespace ptxx::emit {

/// Reads what follows an `@`.
[[nodiscard]] Guard parse_guard(Lexer& lexer, const Scopes& scopes);

/// Reads the rest of the instruction that starts with `first`, up to and including its semicolon.
[[nodiscard]] Instruction parse_instruction(Lexer& lexer, Scopes& scopes, const Token& first);

}  // namespace ptxx::emit
