// The digits of hex and base64, for use in any kernel or lambda. The device-wide codecs are made from these.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx {

/// Which alphabet of RFC 4648 base64 uses.
struct Base64Options {
  /// `-` and `_` in place of `+` and `/`.
  bool url = false;
};

/// The value of a character that is no digit.
inline constexpr u8 not_a_digit = 0xff;

/// The lower-case digit for the lowest four bits.
Value<u8> hex_digit(const Value<u32>& bits, Location where = Location::current());
/// From 0 to 15 for a digit of either case, and otherwise `not_a_digit`.
Value<u8> hex_value(const Value<u32>& character, Location where = Location::current());

/// The digit for the lowest six bits.
Value<u8> base64_digit(const Value<u32>& bits, Base64Options options = {}, Location where = Location::current());
/// From 0 to 63 for a digit, and otherwise `not_a_digit`, as for `=`.
Value<u8> base64_value(const Value<u32>& character, Base64Options options = {}, Location where = Location::current());

}  // namespace ptxx
