// What the printer and the parser must agree on.
#pragma once

#include <ptxx/emit/module.hpp>

#include <array>
#include <string>
#include <string_view>

namespace ptxx::emit {

/// By `Space`.
inline constexpr std::array<std::string_view, 6> space_directives{".global", ".shared", ".const",
                                                                  ".local",  ".param",  ".reg"};
/// By `Linkage`.
inline constexpr std::array<std::string_view, 5> linkage_directives{"", ".visible", ".extern", ".weak", ".common"};

/// The comments that carry `LaunchNeeds` start with the marker, and go on with one of the keys.
namespace needs_syntax {
inline constexpr std::string_view marker = "ptxx:";
inline constexpr std::string_view dynamic_shared_bytes = "dynamic_shared_bytes";
inline constexpr std::string_view shared_array = "shared_array";
inline constexpr std::string_view cooperative = "cooperative";
inline constexpr std::string_view overlaps_previous = "overlaps_previous";
inline constexpr std::string_view error = "error";
}  // namespace needs_syntax

/// Spaces for each level of `Instruction::depth`. Labels stand one level to the left of instructions.
inline constexpr u32 indent_width = 2;
/// Deeper levels are indented like this one, which keeps the text linear in the number of instructions.
inline constexpr u32 deepest_indent = 31;
/// The size of a `Relocation`.
inline constexpr u32 address_bytes = 8;

/// Whether the modifier is the `k16` of a shape such as `.m16n8k16`, which follows the rest without a dot.
constexpr bool ends_shape(Modifier modifier) { return modifier >= Modifier::k4 && modifier <= Modifier::k32; }

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_alphabetic(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}
constexpr bool continues_name(char letter) {
  return is_alphabetic(letter) || is_digit(letter) || letter == '_' || letter == '$';
}

/// Whether PTX's grammar allows `name` as an identifier.
[[nodiscard]] bool is_identifier(std::string_view name);

/// Appends `text` between quotes, as printable ASCII with C's escapes.
void append_quoted(std::string& out, std::string_view text);
/// Appends `text` as a `//` comment that stays on its line and cannot be taken for a launch need.
void append_comment(std::string& out, std::string_view text);
/// Undoes the escapes of `append_quoted` and `append_comment`. A backslash that starts none stands for itself.
[[nodiscard]] std::string unescape(std::string_view text);

}  // namespace ptxx::emit
