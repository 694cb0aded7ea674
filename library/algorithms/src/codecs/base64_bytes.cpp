#include "codecs/base64_bytes.hpp"

#include "codecs/characters.hpp"

namespace ptxx::algorithms::base64 {
namespace {

constexpr u32 row_bytes = warp_size * text_run / 4 * 3;

// Going back one group moves the address by 3, and 3 * 11 is 1 modulo 16.
Value<u32> lead_after(const AnyPointer& bytes, const Value<u64>& digits) {
  const Value<u32> group_address = convert<u32>(bytes.bits()) + convert<u32>(digits / 4) * 3;
  return group_address * 11 % max_access_bytes * 4 + convert<u32>(digits) % 4;
}

Value<u32> bytes_that_fit(const DeviceView& bytes, const Value<u64>& written, const Value<u32>& wanted) {
  return convert<u32>(min(bytes.size() - min(bytes.size(), written), wanted));
}

// The 24 bits of a word's four digits.
Value<u32> group_bits(const Value<u32>& digits) {
  constexpr u32 first_two = 0x00000140;
  constexpr u32 last_two = 0x01400000;
  return dot_bytes(digits, last_two, dot_bytes(digits, first_two, 0U) << 12);
}

}  // namespace

ByteWriter::ByteWriter(const DeviceView& bytes, const Value<u64>& earlier_digits, const Value<u32>& digits)
    : lead_(lead_after(bytes.pointer().value(), earlier_digits)),
      end_(lead_ + digits),
      origin_(bytes.pointer().value() + earlier_digits / 4 * 3 - lead_ / 4 * 3),
      first_byte_(lead_ * 3 / 4),
      end_byte_(first_byte_ + bytes_that_fit(bytes, earlier_digits * 3 / 4, end_ * 3 / 4 - first_byte_)),
      stage_(shared<u8>(std::size_t{declared_block_size("base64_decode")} / warp_size * row_bytes) +
             warp_index() * row_bytes) {}

void ByteWriter::write_row(const Value<u32>& place, std::span<const AnyValue> words) const {
  // Each takes four bytes, most significant first, from two neighbouring groups.
  constexpr std::array<u32, 3> selectors{0x6012, 0x5601, 0x4560};
  Items groups;
  for (const AnyValue& word : words) { groups.emplace_back(group_bits(word)); }
  const Shared<u32> own = stage_.as<u32>() + lane_index() * 3;
  for (u32 word = 0; word < 3; ++word) { own[word] = byte_permute(groups[word], groups[word + 1], selectors.at(word)); }
  sync_warp();

  const Value<u32> row = place / 4 * 3;
  const Value<u32> in_row = lane_index() * max_access_bytes;
  const Value<u32> run = row + in_row;
  if_ (in_row < row_bytes) {
    if_ (run >= first_byte_ && run + max_access_bytes <= end_byte_) {
      store((origin_ + run).as<u32>(), load<4>((stage_ + in_row).as<u32>()));
    } else {
      for (const Value byte :
           range(max(run, first_byte_), min(run + max_access_bytes, end_byte_), 1, {.unroll = false})) {
        origin_[byte] = stage_[byte - row];
      }
    }
  }
  sync_warp();
}

}  // namespace ptxx::algorithms::base64
