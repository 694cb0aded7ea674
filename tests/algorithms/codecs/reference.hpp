// Hex and base64 on the host, one character at a time.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <string>
#include <vector>

namespace ptxx::inline testing {

inline constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
inline constexpr std::string_view base64_url_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

inline std::vector<char> characters(std::string_view text) { return {text.begin(), text.end()}; }

/// The bytes as digits of `width` bits each.
inline std::vector<char> host_digits(const std::vector<u8>& bytes, u32 width, std::string_view digits) {
  std::vector<char> text;
  text.reserve(bytes.size() * 8 / width + 4);
  u32 bits = 0;
  u32 held = 0;
  for (const u8 byte : bytes) {
    bits = bits << 8 | byte;
    for (held += 8; held >= width; held -= width) {
      text.push_back(digits[bits >> (held - width) & ((1U << width) - 1)]);
    }
  }
  if (held != 0) { text.push_back(digits[bits << (width - held) & ((1U << width) - 1)]); }
  return text;
}

inline std::vector<char> host_hex(const std::vector<u8>& bytes) { return host_digits(bytes, 4, "0123456789abcdef"); }

inline std::vector<char> host_base64(const std::vector<u8>& bytes, std::string_view digits = base64_digits) {
  std::vector<char> text = host_digits(bytes, 6, digits);
  text.resize((text.size() + 3) / 4 * 4, '=');
  return text;
}

/// The text in lines of this width, each with its ending.
inline std::vector<char> in_lines(const std::vector<char>& text, std::size_t width, std::string_view ending) {
  std::vector<char> lines;
  lines.reserve(text.size() + (text.size() / width + 1) * ending.size());
  for (std::size_t begin = 0; begin < text.size(); begin += width) {
    lines.insert(lines.end(), text.data() + begin, text.data() + std::min(begin + width, text.size()));
    lines.insert(lines.end(), ending.begin(), ending.end());
  }
  return lines;
}

}  // namespace ptxx::inline testing
