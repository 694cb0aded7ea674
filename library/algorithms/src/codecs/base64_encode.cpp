// Three bytes make four digits, and a last group of fewer is padded.
#include "codecs/groups.hpp"

namespace ptxx::algorithms {
namespace {

constexpr Grouping base64_encoding{3, 4};

// The four digits of three bytes.
template <class Digit>
Items base64_group(std::span<const AnyValue> bytes, const Digit& digit) {
  const Value<u32> bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
  Items characters;
  for (const int shift : {18, 12, 6, 0}) { characters.emplace_back(digit(bits >> shift & 63U)); }
  return characters;
}

void encode_padded_group(const DeviceView& bytes, const DeviceView& text, Base64Options options) {
  const Value<u64> group = bytes.size() / 3;
  const Value two_bytes = bytes.size() % 3 == 2;
  const Value first = byte_number(bytes.read(group * 3));
  const Value last = byte_number(bytes.read(bytes.size() - 1));
  const Items characters = base64_group(Items{first, select(two_bytes, last, 0U), 0U},
                                        [&](const Value<u32>& bits) { return base64_digit(bits, options); });
  text.write(group * 4, characters[0]);
  text.write(group * 4 + 1, characters[1]);
  text.write(group * 4 + 2, select(two_bytes, characters[2], u8{'='}));
  text.write(group * 4 + 3, u8{'='});
}

void base64_encode_kernel(const TiledView& bytes, const TiledView& text, Value<u32> head, u32 rows,
                          Base64Options options) {
  const Shared<u8> digits = tabulate(64, [&](const Value<u32>& bits) { return base64_digit(bits, options); });
  recode_groups(bytes, text, base64_encoding, head, rows, [&](const OwnGroups& own) {
    const auto look_up = [&](const Value<u32>& bits) -> Value<u8> { return digits[bits]; };
    Items characters;
    for (std::size_t index = 0; index < own.numbers.size(); index += 3) {
      std::ranges::copy(base64_group(std::span{own.numbers}.subspan(index), look_up), std::back_inserter(characters));
    }
    return characters;
  });
  if_ (global_index() == 0 && bytes.size() % 3 != 0) { encode_padded_group(bytes, text, options); }
}

}  // namespace

void base64_encode(OnStream stream, const View& bytes, const View& text, Base64Options options) {
  recode(stream, "base64_encode", bytes, text, base64_encoding, base64_encode_kernel, options);
}

}  // namespace ptxx::algorithms
