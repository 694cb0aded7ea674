#include "codecs/groups.hpp"

#include <fmt/core.h>

#include "base/streaming.hpp"

namespace ptxx::algorithms {
namespace {

// Small inputs get small tiles, so that they still spread over the whole device. Where neither side is aligned, each
// warp has many odd bytes at both ends, which longer stretches make up for.
CodecTuning codec_tuning(const DeviceProperties& device, u64 runs, bool either_aligned) {
  constexpr CodecTuning large;
  const bool fills_device = runs >= u64{device.multiprocessors} * device.threads_per_multiprocessor * large.rows;
  const u32 rows = either_aligned ? large.rows : 2 * large.rows;
  return WithTuning<CodecTuning>::or_else({.rows = fills_device ? rows : 1});
}

// The groups before the output's first whole line of the cache, unless skipping them would spoil an aligned input.
u32 groups_before_line(const View& in, const View& out, Grouping grouping) {
  const u32 to_line = -static_cast<u32>(out.memory.address()) % line_bytes;
  return in.is_aligned() || to_line % grouping.out != 0 ? 0 : to_line / grouping.out;
}

}  // namespace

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

GroupsLaunch plan_groups(const Plan& plan, const View& in, const View& out, Grouping grouping) {
  const u64 groups = tiles_covering(in.size, grouping.in);
  if (out.size % grouping.out != 0 || out.size / grouping.out != groups) {
    plan.fail(ErrorKind::length, fmt::format("an input of {} elements needs an output of {}, not {}", in.size,
                                             groups * grouping.out, out.size));
  }
  plan.require_usable({in}, {out});
  const CodecTuning tuning =
      codec_tuning(plan.device(), groups / grouping.tile(1).run, in.is_aligned() || out.is_aligned());
  const u32 head = groups_before_line(in, out, grouping);
  return {tuning, head, streaming_blocks(groups, head, tuning.threads, grouping.tile(tuning.rows))};
}

}  // namespace ptxx::algorithms
