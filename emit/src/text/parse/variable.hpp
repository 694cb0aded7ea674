// Declarations of variables, parameters and registers.
#pragma once

#include "text/parse/lexer.hpp"

#include <ptxx/emit/module.hpp>

namespace ptxx::emit {

/// What a module has used of the limit that holds for all of its variables together.
struct MemoryUse {
  u64 global_bytes = 0;
};

/// The words before the names in a declaration.
struct DeclarationHead {
  /// All but the name, the count and the initial value.
  Variable variable;
  /// 2 for `.v2` and 4 for `.v4`.
  u32 lanes = 1;
};

[[nodiscard]] Linkage parse_linkage(Lexer& lexer);

/// The space that the next token names, if any.
[[nodiscard]] std::optional<Space> space_at(const Lexer& lexer);

[[nodiscard]] DeclarationHead parse_declaration_head(Lexer& lexer, Linkage linkage);

/// Reads one name with its dimensions and initialiser. Vectors and arrays of arrays become flat arrays.
[[nodiscard]] Variable parse_variable(Lexer& lexer, const DeclarationHead& head, MemoryUse& use);

/// Reads what follows the `=` into `variable`, and gives the number of outermost elements that it had.
/// `extents` are the dimensions, outermost first; the first may be 0 for `[]`.
u64 parse_initialiser(Lexer& lexer, Variable& variable, const std::vector<u64>& extents);

}  // namespace ptxx::emit
