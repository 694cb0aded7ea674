// Hex and base64.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/base/views.hpp>
#include <ptxx/algorithms/codecs/digits.hpp>

namespace ptxx {

/// An input whose elements are one byte each, such as `u8`, `char` or `std::byte`.
template <class R>
concept ByteInput = InputRange<R> && sizeof(RangeValue<R>) == 1;

/// A buffer or span of such elements that can be written.
template <class R>
concept ByteOutput = ByteInput<R> && OutputRange<R> && algorithms::MemoryRange<R>;

/// The shape of the kernels for hex and for encoding base64, in which each block moves one tile. See `WithTuning`.
struct CodecTuning {
  u32 threads = 256;
  /// The runs of 16 characters that each thread moves.
  u32 rows = 2;
};

/// The shape of the kernel that decodes base64. A tile is at most 65,536 characters. See `WithTuning`.
struct Base64DecodeTuning {
  /// A multiple of 32.
  u32 threads = 512;
  /// The runs of 16 characters that each thread holds of a tile.
  u32 rows = 4;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 2;
  /// Up to this many tiles for each multiprocessor, every tile has a block of its own and all run at once.
  u32 wave_tiles_per_multiprocessor = 2;
};

/// The characters that base64 makes of so many bytes.
constexpr u64 base64_encoded_size(u64 bytes) { return (bytes / 3 + (bytes % 3 != 0 ? 1 : 0)) * 4; }
/// The most bytes that so many characters of base64 can stand for.
constexpr u64 base64_decoded_capacity(u64 characters) { return characters / 4 * 3; }

namespace algorithms {

/// Memory of any one-byte type as `u8`, so that they all share one kernel.
template <ByteInput R>
View bytes_of(const R& range) {
  if constexpr (MemoryRange<R>) {
    return View::of_memory(Scalar::u8, range);
  } else {
    return range.view();
  }
}

void hex_encode(OnStream stream, const View& bytes, const View& text);
void hex_decode(OnStream stream, const View& text, const View& bytes);
void base64_encode(OnStream stream, const View& bytes, const View& text, Base64Options options);
void base64_decode(OnStream stream, const View& text, const View& bytes, const View& count, Base64Options options);

}  // namespace algorithms

/// Writes two lower-case digits for each byte. `text` is twice as long as `bytes`.
template <ByteInput Bytes, ByteOutput Text>
void hex_encode(OnStream stream, const Bytes& bytes, const Text& text) {
  algorithms::hex_encode(stream, algorithms::bytes_of(bytes), algorithms::bytes_of(text));
}

/// Reads digits of either case. `text` is twice as long as `bytes`. Any other character is a data error.
template <ByteInput Text, ByteOutput Bytes>
void hex_decode(OnStream stream, const Text& text, const Bytes& bytes) {
  algorithms::hex_decode(stream, algorithms::bytes_of(text), algorithms::bytes_of(bytes));
}

/// Writes padded base64 with no line breaks. `text` has `base64_encoded_size(bytes.size())` elements.
template <ByteInput Bytes, ByteOutput Text>
void base64_encode(OnStream stream, const Bytes& bytes, const Text& text, Base64Options options = {}) {
  algorithms::base64_encode(stream, algorithms::bytes_of(bytes), algorithms::bytes_of(text), options);
}

/// Decodes into the start of `bytes`, and writes how many there are to the one element of `count`. Line breaks are
/// skipped. Any other text that encoding cannot produce is a data error, and so is text that does not fit.
template <ByteInput Text, ByteOutput Bytes, OutputRange Count>
  requires std::same_as<RangeValue<Count>, u64>
void base64_decode(OnStream stream, const Text& text, const Bytes& bytes, const Count& count,
                   Base64Options options = {}) {
  using namespace algorithms;
  algorithms::base64_decode(stream, bytes_of(text), bytes_of(bytes), view_of(count), options);
}

/// The same, but waits and returns the count.
template <ByteInput Text, ByteOutput Bytes>
u64 base64_decode(OnStream stream, const Text& text, const Bytes& bytes, Base64Options options = {}) {
  const auto count = stream.stream.reply<u64>();
  base64_decode(stream, text, bytes, count, options);
  return stream.stream.download_value(count);
}

}  // namespace ptxx
