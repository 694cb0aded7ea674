#include "codecs/base64_bytes.hpp"

#include "codecs/characters.hpp"

namespace ptxx::algorithms::base64 {
namespace {

constexpr u32 bits_in_digit = 6;
constexpr u32 final_lane = warp_size - 1;
// A run of sixteen digits makes three words of bytes.
constexpr u32 made_words = 3;
constexpr u32 row_bytes = warp_size * made_words * sizeof(u32);

// The 24 bits of a word's four digits.
Value<u32> group_bits(const Value<u32>& digits) {
  constexpr u32 first_two = 0x00000140;
  constexpr u32 last_two = 0x01400000;
  return dot_bytes(digits, last_two, dot_bytes(digits, first_two, 0U) << 12);
}

// The bits of a run of digits, with the earliest as each word's most significant.
Items run_bits(std::span<const AnyValue> words) {
  constexpr std::array<u32, made_words> selectors{0x2106, 0x1065, 0x0654};
  Items groups;
  for (const AnyValue& word : words.first(words_in_run)) { groups.emplace_back(group_bits(word)); }
  Items bits;
  for (u32 word = 0; word < made_words; ++word) {
    bits.emplace_back(byte_permute(groups[word], groups[word + 1], selectors.at(word)));
  }
  return bits;
}

// Puts a warp's digits into `stage` from bit `offset` on, after the bits of `earlier`.
void stage_bits(const Shared<u32>& stage, const Value<u32>& offset, const Value<u32>& earlier, const Items& words) {
  const auto shifted = [&](const Value<u32>& high, const Value<u32>& low) -> Value<u32> {
    return byteswap(funnel_shift_right(low, high, offset));
  };
  const Shared<u32> own = stage + (offset / 32 + lane_index() * made_words);
  const auto rows = static_cast<u32>(words.size()) / words_in_run;
  AnyValue row_before = earlier;
  for (u32 row = 0; row < rows; ++row) {
    const Items bits = run_bits(std::span{words}.subspan(std::size_t{row} * words_in_run));
    const Value<u32> given = select(lane_index() == final_lane, row_before, bits.back());
    const Value lane_before = shuffle(given, (lane_index() + final_lane) % warp_size);
    for (u32 word = 0; word < made_words; ++word) {
      own[row * warp_size * made_words + word] =
          shifted(word == 0 ? AnyValue{lane_before} : bits[word - 1], bits[word]);
    }
    row_before = bits.back();
  }
  if_ (lane_index() == final_lane) { own[((rows - 1) * warp_size + 1) * made_words] = shifted(row_before, 0U); }
}

// A warp copies the bytes from `begin` to `end`, which is at most `most`, between two aligned addresses.
void copy_bytes(const Shared<u8>& from, const Global<u8>& to, const Value<u32>& begin, const Value<u32>& end,
                u32 most) {
  constexpr u32 piece = max_access_bytes;
  const Value<u32> pieces_begin = min((begin + (piece - 1)) / piece * piece, end);
  const Value<u32> pieces_end = max(end / piece * piece, pieces_begin);
  const Value<u32> own = lane_index() * piece;
  for (u32 first = 0; first < most; first += warp_size * piece) {
    if_ (own + first - pieces_begin < pieces_end - pieces_begin) {
      store((to + own + first).as<u32>(), load<4>((from + own + first).as<u32>()));
    }
  }
  // Half of the lanes take the odd bytes at each end.
  const Value at_start = lane_index() < piece;
  const Value<u32> odd = select(at_start, begin, pieces_end) + lane_index() % piece;
  if_ (odd < select(at_start, pieces_begin, end)) { to[odd] = from[odd]; }
}

Shared<u8> shared_for_each_warp(u32 bytes) {
  return shared<u8>(std::size_t{declared_block_size("base64_decode")} / warp_size * bytes) + warp_index() * bytes;
}

}  // namespace

ByteWriter::ByteWriter(const DeviceView& bytes, u32 rows)
    : bytes_(bytes),
      warp_bytes_(rows * row_bytes),
      stage_(shared_for_each_warp(warp_bytes_ + line_bytes + max_access_bytes)) {}

// Each warp stages its bytes as they will lie in the lines of the cache. One shift makes up both for an address inside
// a word and for a first digit inside a group.
void ByteWriter::write(const Progress& before, const TileDigits& digits) const {
  const Value<u64> first = before.bytes();
  const Value<u64> end = min((before.digits + digits.count) * 3 / 4, bytes_.size());
  const Value tile_bytes = convert<u32>(end - min(first, end));
  const Value<u32> earlier_warps = warp_index() * warp_bytes_;
  const Value<u32> count = min(tile_bytes - min(earlier_warps, tile_bytes), warp_bytes_);
  const Global<u8> to = bytes_.pointer().value() + first + earlier_warps;
  const Value<u32> in_line = convert<u32>(to.bits()) % line_bytes;

  const Value<u32> in_byte = convert<u32>(before.digits) * bits_in_digit % 8;
  const Value<u32> earlier = select(warp_index() == 0, before.last_digit, digits.before_warp);
  stage_bits(stage_.as<u32>(), in_line * 8 + in_byte, earlier, digits.words);
  sync_warp();
  copy_bytes(stage_, to - in_line, in_line, in_line + count, warp_bytes_ + line_bytes);
}

}  // namespace ptxx::algorithms::base64
