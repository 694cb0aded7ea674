#include <ptxx/algorithms/codecs/digits.hpp>

#include <string_view>

namespace ptxx {
namespace {

// Consecutive characters that stand for consecutive values.
struct DigitRange {
  char first;
  char last;
  u32 first_value;
};

// Where two ranges have the same values, encoding uses the later.
constexpr std::array<DigitRange, 3> hex_alphabet{{{'0', '9', 0}, {'A', 'F', 10}, {'a', 'f', 10}}};

constexpr std::array<DigitRange, 5> base64_alphabet(Base64Options options) {
  const std::string_view last = options.url ? "-_" : "+/";
  return {{{'A', 'Z', 0}, {'a', 'z', 26}, {'0', '9', 52}, {last[0], last[0], 62}, {last[1], last[1], 63}}};
}

Value<u8> digit_in(std::span<const DigitRange> alphabet, const Value<u32>& value) {
  AnyValue distance = static_cast<u32>(alphabet.front().first);
  for (const DigitRange& digits : alphabet.subspan(1)) {
    distance = select(value >= digits.first_value, static_cast<u32>(digits.first) - digits.first_value, distance);
  }
  return convert<u8>(value + distance);
}

Value<u8> value_in(std::span<const DigitRange> alphabet, const Value<u32>& character) {
  AnyValue value = u32{not_a_digit};
  for (const DigitRange& digits : alphabet) {
    const Value<u32> place = character - static_cast<u32>(digits.first);
    value = select(place <= static_cast<u32>(digits.last - digits.first), place + digits.first_value, value);
  }
  return convert<u8>(value);
}

}  // namespace

Value<u8> hex_digit(const Value<u32>& bits, Location where) {
  const AtLine at{where};
  return digit_in(hex_alphabet, bits % 16);
}

Value<u8> hex_value(const Value<u32>& character, Location where) {
  const AtLine at{where};
  return value_in(hex_alphabet, character);
}

Value<u8> base64_digit(const Value<u32>& bits, Base64Options options, Location where) {
  const AtLine at{where};
  return digit_in(base64_alphabet(options), bits % 64);
}

Value<u8> base64_value(const Value<u32>& character, Base64Options options, Location where) {
  const AtLine at{where};
  return value_in(base64_alphabet(options), character);
}

}  // namespace ptxx
