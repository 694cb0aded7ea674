// Kernels and device functions.
#pragma once

#include "text/parse/variable.hpp"

namespace ptxx::emit {

/// A function whose locations still have the text's own file numbers.
struct ParsedFunction {
  Function function;
  /// The names that it uses and does not declare.
  std::vector<Token> outer_names;
};

enum class Bodies : u8 { parsed, skipped };

/// Reads from `.entry` or `.func` to the end of the body, or of a declaration without one.
[[nodiscard]] ParsedFunction parse_function(Lexer& lexer, Linkage linkage, MemoryUse& use, Bodies bodies);

/// Reads the `// ptxx:` lines among `comments`. Gives nothing if there are none.
[[nodiscard]] std::optional<LaunchNeeds> parse_launch_needs(const std::vector<Token>& comments);

}  // namespace ptxx::emit
