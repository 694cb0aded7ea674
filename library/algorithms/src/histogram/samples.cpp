#include "histogram/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ptxx::algorithms {
namespace {

constexpr u32 most_channels = 1 << 16;
constexpr u64 longest_pitch = u64{1} << 31;

void require_whole_rows(const Plan& plan, u64 size, const ImageLayout& image) {
  if (image.row_pitch > longest_pitch) {
    plan.fail(ErrorKind::configuration,
              fmt::format("the row pitch is {} samples; it may be at most 2^31", image.row_pitch));
  }
  if (image.width == 0 || image.width > image.row_pitch / image.channels) {
    plan.fail(ErrorKind::configuration,
              fmt::format("a row of {} pixels of {} channels does not suit a pitch of {} samples; the width must be "
                          "at least 1, and the row no longer than the pitch",
                          image.width, image.channels, image.row_pitch));
  }
  const u64 last_row = size % image.row_pitch;
  if (last_row != 0 && last_row < image.width * image.channels) {
    plan.fail(ErrorKind::length,
              fmt::format("the last row has {} samples, but a row has {}", last_row, image.width * image.channels));
  }
}

}  // namespace

Samples::Samples(const Plan& plan, View samples, const ImageLayout& layout) : view(std::move(samples)), image(layout) {
  if (image.channels == 0 || image.channels > most_channels || image.counted_channels > image.channels) {
    plan.fail(ErrorKind::configuration,
              fmt::format("{} of {} channels are to be counted; a pixel has from 1 to {}, and no fewer than that",
                          image.counted_channels, image.channels, most_channels));
  }
  if (image.counted_channels == 0) { image.counted_channels = image.channels; }
  if (image.row_pitch != 0) {
    require_whole_rows(plan, view.size, image);
    if (image.row_pitch == image.width * image.channels) { image.row_pitch = 0; }
  } else if (view.size % image.channels != 0) {
    plan.fail(ErrorKind::length,
              fmt::format("{} samples are not whole pixels of {} channels", view.size, image.channels));
  }
}

u64 Samples::pixels() const {
  if (image.row_pitch == 0) { return view.size / image.channels; }
  return tiles_covering(view.size, static_cast<u32>(image.row_pitch)) * image.width;
}

Tile Samples::tile(u32 rows) const {
  const u32 longest = run_length(view.widest_in_memory());
  const auto run = static_cast<u32>(std::gcd(u64{longest}, image.row_pitch));
  constexpr u32 most_rows = 8;
  return {run, std::max(rows, std::min(rows * longest / run, most_rows))};
}

void Binding<DeviceSamples>::bind(Bound& bound, const Samples& samples) {
  const ImageLayout& image = samples.image;
  Binding<DeviceView>::bind(bound, samples.view);
  bound.text.add(u64{image.channels} << 32 | image.counted_channels << 1 | (image.row_pitch != 0 ? 1U : 0U));
  if (image.row_pitch != 0) {
    bound.arguments.insert(bound.arguments.end(),
                           {static_cast<u32>(image.width * image.channels), static_cast<u32>(image.row_pitch)});
  }
}

DeviceSamples::DeviceSamples(const Samples& samples)
    : view_(samples.view),
      channels_(samples.image.channels),
      counted_channels_(samples.image.counted_channels),
      padded_(samples.image.row_pitch != 0),
      row_length_(padded_ ? parameter(Scalar::u32) : AnyValue{channels_}),
      row_pitch_(padded_ ? parameter(Scalar::u32) : AnyValue{channels_}) {}

Items DeviceSamples::keys(const BinMap& map, const Value<u64>& first, Tile tile, const Value<u32>& count) const {
  const Items samples = view_.load(first, tile, count);
  const bool whole = count.constant_bits() == block::tile_size(tile);
  const AnyValue skipped = key_count(map);
  const Value first_column = convert<u32>(first % row_pitch_);
  Items keys;
  for (u32 row = 0; row < tile.rows; ++row) {
    const Value position = block::position_in_tile(tile, row * tile.run);
    const Value<u32> column = (first_column + position) % row_pitch_;
    Items channels;
    for (u32 step = 0; step < tile.run; ++step) {
      channels.push_back(step < channels_ ? AnyValue{(column + step) % channels_} : channels[step - channels_]);
      AnyValue counts = whole ? AnyValue{true} : AnyValue{position + step < count};
      if (counted_channels_ < channels_) { counts = counts && channels[step] < counted_channels_; }
      if (padded_) { counts = counts && column + step < row_length_; }

      AnyValue sample = samples[row * tile.run + step];
      // Padding may be uninitialised, and must not steer a search.
      if (padded_ && !map.skips_none) { sample = select(counts, sample, zero_of(sample.layout())); }
      const AnyValue bin = map.bin_of(sample);
      if (counted_channels_ > 1 && !map.skips_none) { counts = counts && bin < map.bins; }
      const AnyValue key = counted_channels_ > 1 ? AnyValue{channels[step] * map.bins + bin} : bin;
      keys.emplace_back(select(counts, key, skipped));
    }
  }
  return keys;
}

void DeviceSamples::for_each_key(const BinMap& map, Tile tile, const Value<u32>& block, const Value<u32>& blocks,
                                 const std::function<void(const AnyValue&)>& visit) const {
  if (channels_ == 1 && !padded_) {
    for_each_item(view_, tile, block, blocks, [&](const AnyValue& sample) { visit(map.bin_of(sample)); });
    return;
  }
  const u32 size = block::tile_size(tile);
  const Value<u64> whole_tiles_end = view_.size() / size * size;
  for (const Value first : range(block * u64{size}, whole_tiles_end, blocks * u64{size}, {.unroll = false})) {
    std::ranges::for_each(keys(map, first, tile, size), visit);
  }
  if_ (block == blocks - 1 && whole_tiles_end < view_.size()) {
    std::ranges::for_each(keys(map, whole_tiles_end, tile, convert<u32>(view_.size() - whole_tiles_end)), visit);
  }
}

}  // namespace ptxx::algorithms
