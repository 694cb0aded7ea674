// What base64 text may consist of, and what to say when it does not.
#pragma once

#include <ptxx/algorithms/codecs/digits.hpp>

namespace ptxx::algorithms::base64 {

// A character's code is a digit's value, one of these, or `not_a_digit`.
inline constexpr u8 line_break = 0x80;
inline constexpr u8 padding = 0xc0;
// Set in every code but a digit's.
inline constexpr u8 skipped_bit = 0x80;
// Set in the codes of padding and of bad characters, which are the strays.
inline constexpr u8 stray_bit = 0x40;

Value<u8> code_of(const Value<u32>& character, Base64Options options);

// All that matters about some consecutive characters.
struct Progress {
  // Valid text has at most two strays, so more than this need not be told apart.
  static constexpr u32 too_many_strays = 3;

  Value<u64> digits;
  Value<u32> strays;
  Value<u32> last_digit;

  static Progress unpack(const Value<u64>& word);
  [[nodiscard]] Value<u64> pack() const;
  // The whole bytes that the digits make.
  [[nodiscard]] Value<u64> bytes() const { return digits * 3 / 4; }
  [[nodiscard]] Progress then(const Progress& later) const;
  // Whether some valid text goes on with this code, if the text so far begins one.
  [[nodiscard]] Value<bool> allows(const Value<u32>& code) const;
};

// Records the data error for a character that is not allowed where it is.
void report_character(const Value<u32>& character, const Value<u64>& position, Base64Options options);

}  // namespace ptxx::algorithms::base64
