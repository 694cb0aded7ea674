// Hex, both ways.
#include <fmt/core.h>

#include "codecs/groups.hpp"

namespace ptxx::algorithms {
namespace {

constexpr Grouping hex_encoding{1, 2};
constexpr Grouping hex_decoding{2, 1};

void hex_encode_kernel(const TiledView& bytes, const TiledView& text, Value<u32> head, u32 rows) {
  const Shared<u8> digits = tabulate(16, [](const Value<u32>& bits) { return hex_digit(bits); });
  recode_groups(bytes, text, hex_encoding, head, rows, [&](const OwnGroups& own) {
    Items characters;
    for (const AnyValue& byte : own.numbers) {
      characters.emplace_back(digits[byte / 16]);
      characters.emplace_back(digits[byte % 16]);
    }
    return characters;
  });
}

void report_if_not_hex(const DeviceView& text, const Value<u64>& group) {
  const Value first = byte_number(text.read(2 * group));
  const Value<u64> position = 2 * group + convert<u32>(hex_value(first) != not_a_digit);
  const Value character = byte_number(text.read(position));
  if_ (hints_at_other_encoding(character)) {
    data_error(other_encoding_message("hex_decode"), position);
  } else if_ (character <= ' ') {
    data_error("hex_decode: the text cannot have spaces, line breaks or control characters; remove them", position);
  } else if_ (hex_value(character) == not_a_digit) {
    data_error("hex_decode: this character is not a hex digit", position);
  }
}

void hex_decode_kernel(const TiledView& text, const TiledView& bytes, Value<u32> head, u32 rows) {
  const Shared<u8> values = tabulate(byte_values, [](const Value<u32>& character) { return hex_value(character); });
  recode_groups(text, bytes, hex_decoding, head, rows, [&](const OwnGroups& own) {
    Items groups;
    AnyValue all_values = 0U;
    for (std::size_t index = 0; index < own.numbers.size(); index += 2) {
      const Value<u32> high = values[own.numbers[index]];
      const Value<u32> low = values[own.numbers[index + 1]];
      all_values = all_values | high | low;
      groups.emplace_back(convert<u8>(high * 16 + low));
    }
    if_ (all_values == not_a_digit) {
      for (const Value index : range(0U, static_cast<u32>(groups.size()), 1, {.unroll = false})) {
        report_if_not_hex(text, own.position_of(index));
      }
    }
    return groups;
  });
  if_ (global_index() == 0 && text.size() % 2 != 0) {
    data_error("hex_decode: the text has an odd length, so this digit is half a byte", text.size() - 1);
  }
}

}  // namespace

void hex_encode(OnStream stream, const View& bytes, const View& text) {
  recode(stream, "hex_encode", bytes, text, hex_encoding, hex_encode_kernel);
}

void hex_decode(OnStream stream, const View& text, const View& bytes) {
  if (text.size % 2 != 0) {
    throw Error(ErrorKind::length,
                fmt::format("hex_decode: the text has {} characters, an odd number; a byte takes two digits, and a "
                            "final line break must be left out",
                            text.size));
  }
  recode(stream, "hex_decode", text, bytes, hex_decoding, hex_decode_kernel);
}

}  // namespace ptxx::algorithms
