// The codecs that turn each group of their input into a group of their output, and so stream as `transform` does.
#include <ptxx/algorithms/codecs/codecs.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "base/plan.hpp"
#include "base/streaming.hpp"
#include "codecs/characters.hpp"

namespace ptxx::algorithms {
namespace {

// The elements in a group.
struct Grouping {
  u32 in;
  u32 out;

  // A tile of groups.
  [[nodiscard]] constexpr Tile tile(u32 rows) const { return {text_run / std::max(in, out), rows}; }
};

constexpr Grouping hex_encoding{1, 2};
constexpr Grouping hex_decoding{2, 1};
constexpr Grouping base64_encoding{3, 4};

// Some groups that one thread holds, one after another, as numbers.
struct OwnGroups {
  Items numbers;
  std::function<Value<u64>(const Value<u32>& group)> position_of;
};

// Streams the whole groups. `recode` gives the output of a thread's groups.
void recode_groups(const DeviceView& in, const DeviceView& out, Grouping grouping, const Value<u32>& head, u32 rows,
                   const std::function<Items(const OwnGroups&)>& recode) {
  const Tile tile = grouping.tile(rows);
  const auto whole = [&](const Value<u64>& first) {
    const u32 size = block::tile_size(tile);
    OwnGroups own{{}, [&](const Value<u32>& group) -> Value<u64> {
                    return first + (block::position_in_tile(tile, 0) + group / tile.run * (warp_size * tile.run) +
                                    group % tile.run);
                  }};
    for (const AnyValue& item : in.load(first * grouping.in, {tile.run * grouping.in, rows}, size * grouping.in)) {
      own.numbers.emplace_back(byte_number(item));
    }
    out.store(first * grouping.out, {tile.run * grouping.out, rows}, size * grouping.out, recode(own));
  };
  const auto single = [&](const Value<u64>& group) {
    OwnGroups own{{}, [&](const Value<u32>&) { return group; }};
    for (u32 item = 0; item < grouping.in; ++item) {
      own.numbers.emplace_back(byte_number(in.read(group * grouping.in + item)));
    }
    for (u32 item = 0; const AnyValue& result : recode(own)) { out.write(group * grouping.out + item++, result); }
  };
  stream_items(in.size() / grouping.in, head, tile, whole, single);
}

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

// Small inputs get small tiles, so that they still spread over the whole device.
CodecTuning codec_tuning(const DeviceProperties& device, u64 runs) {
  constexpr CodecTuning large;
  const bool fills_device = runs >= u64{device.multiprocessors} * device.threads_per_multiprocessor * large.rows;
  return WithTuning<CodecTuning>::or_else({.rows = fills_device ? large.rows : 1});
}

// The groups before the output's first whole line of the cache, unless skipping them would spoil an aligned input.
u32 groups_before_line(const View& in, const View& out, Grouping grouping) {
  constexpr u32 line_bytes = 128;
  const u32 to_line = -static_cast<u32>(out.memory.address()) % line_bytes;
  return in.is_aligned() || to_line % grouping.out != 0 ? 0 : to_line / grouping.out;
}

template <class Kernel, class... Rest>
void recode(OnStream stream, std::string_view call, const View& in, const View& out, Grouping grouping, Kernel body,
            const Rest&... rest) {
  Plan plan{stream, call};
  const u64 groups = tiles_covering(in.size, grouping.in);
  if (out.size % grouping.out != 0 || out.size / grouping.out != groups) {
    plan.fail(ErrorKind::length, fmt::format("an input of {} elements needs an output of {}, not {}", in.size,
                                             groups * grouping.out, out.size));
  }
  plan.require_usable({in}, {out});
  const CodecTuning tuning = codec_tuning(plan.device(), groups / grouping.tile(1).run);
  const u32 head = groups_before_line(in, out, grouping);
  plan.launch(call, {.block = tuning.threads}, body, in, out, head, tuning.rows, rest...)
      .blocks(streaming_blocks(groups, head, tuning.threads, grouping.tile(tuning.rows)));
  plan.run();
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

void base64_encode(OnStream stream, const View& bytes, const View& text, Base64Options options) {
  recode(stream, "base64_encode", bytes, text, base64_encoding, base64_encode_kernel, options);
}

}  // namespace ptxx::algorithms
