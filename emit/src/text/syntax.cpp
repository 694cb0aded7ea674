#include "text/syntax.hpp"

#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace ptxx::emit {
namespace {

void append_escaped(std::string& out, std::string_view text, char also_escaped) {
  for (const char letter : text) {
    if (letter == '\\') {
      out += "\\\\";
    } else if (letter == '\n') {
      out += "\\n";
    } else if (letter < ' ' || letter > '~' || letter == also_escaped) {
      out += fmt::format("\\{:03o}", static_cast<u8>(letter));
    } else {
      out += letter;
    }
  }
}

std::optional<char> octal_escape(std::string_view text) {
  constexpr std::size_t length = 4;
  if (text.size() < length || text.front() != '\\') { return std::nullopt; }
  u8 code = 0;
  const auto [end, failure] = std::from_chars(text.data() + 1, text.data() + length, code, 8);
  if (failure != std::errc{} || end != text.data() + length) { return std::nullopt; }
  return static_cast<char>(code);
}

}  // namespace

// ptxas ends a string at any quote, even after a backslash, so a quote is written in octal.
void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  append_escaped(out, text, '"');
  out += '"';
}

void append_comment(std::string& out, std::string_view text) {
  out += text.empty() ? "//" : "// ";
  append_escaped(out, text, text.find(needs_syntax::marker) == std::string_view::npos ? '\0' : ':');
}

std::string unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (const std::optional<char> letter = octal_escape(text)) {
      plain += *letter;
      text.remove_prefix(4);
    } else if (text.starts_with("\\\\") || text.starts_with("\\n")) {
      plain += text[1] == 'n' ? '\n' : '\\';
      text.remove_prefix(2);
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

bool is_identifier(std::string_view name) {
  if (name.empty() || name == "WARP_SZ") { return false; }
  const char first = name.front();
  const bool starts_well = is_alphabetic(first) || (name.size() > 1 && (first == '_' || first == '$' || first == '%'));
  return starts_well && std::all_of(name.begin() + 1, name.end(), continues_name);
}

bool is_valid_name(std::string_view name) {
  // The first two are keywords of `.loc`, and ptxas and the driver keep the others for themselves.
  constexpr auto reserved = std::to_array<std::string_view>({"function_name", "inlined_at", "A7", "vprintf"});
  return is_identifier(name) && !name.starts_with('%') && !name.starts_with("__nv_reservedSMEM") &&
         std::find(reserved.begin(), reserved.end(), name) == reserved.end();
}

}  // namespace ptxx::emit
