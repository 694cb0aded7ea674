#include "segmented/reduce/shapes.hpp"

#include <algorithm>
#include <bit>

#include "segmented/headed_tile.hpp"
#include "segmented/reduce/kernel.hpp"

namespace ptxx::algorithms {
namespace {

u32 run_of(const View& in) { return run_length(std::max(in.widest_in_memory(), in.element.size())); }

bool is_plain_memory(const View& in) {
  return in.kind == View::Kind::first ? is_plain_memory(in.parts.front()) : in.kind == View::Kind::memory;
}

u64 address_of(const View& in) {
  return in.kind == View::Kind::first ? address_of(in.parts.front()) : in.memory.address();
}

// A block for each segment is the shortest code, and has the most loads in flight if segments are long.
SegmentedReduceTuning block_for_each(u32 threads, u64 average_runs, u64 all_runs) {
  constexpr u32 resident_threads = 1024;
  const u32 rows = average_runs > u64{2} * threads ? 8 : 4;
  return {.threads = threads,
          .blocks_per_multiprocessor = resident_threads / threads,
          .segments_per_warp = 0,
          .block_rows = all_runs <= threads ? 1 : rows};
}

// The average length chooses the batch, so that a warp has about two rounds of work and the device enough warps.
SegmentedReduceTuning usual_batches(const DeviceProperties& device, const SegmentViews& segments, u32 run) {
  constexpr u64 runs_for_warp = 256;
  constexpr u64 resident_warps = 32;
  const u64 all_runs = segments.data_size / run;
  const u64 average_runs = all_runs / segments.count + 1;
  if (segments.count <= u64{4} * device.multiprocessors) { return block_for_each(256, average_runs, all_runs); }
  if (segments.count <= u64{8} * device.multiprocessors || average_runs > 2 * runs_for_warp) {
    return block_for_each(128, average_runs, all_runs);
  }
  const u64 filling = segments.count / (resident_warps * device.multiprocessors) + 1;
  const u64 segments_per_warp = std::clamp<u64>(std::min(runs_for_warp / average_runs, filling), 1, warp_size);
  // Where one slice can hold twice the average, it often holds each segment.
  const u64 warp_rows = average_runs <= 3 ? std::min<u64>(2 * average_runs, 5) : 4;
  return {.segments_per_warp = static_cast<u32>(segments_per_warp),
          .warp_rows = static_cast<u32>(warp_rows),
          .block_rows = 8,
          .longest_for_warp = static_cast<u32>(4 * runs_for_warp * run)};
}

// A block keeps up to twice its share, unless there are too few blocks to fill the device. Nothing is shared where one
// block could read all the data in a few microseconds.
void add_helpers(SegmentedReduceTuning& tuning, const DeviceProperties& device, const SegmentViews& segments, u64 run) {
  constexpr u64 pieces_per_multiprocessor = 16;
  constexpr u64 least_runs_in_piece = 2048;
  constexpr u64 most_unshared_runs = 32'768;
  const u64 capacity = u64{tuning.blocks_per_multiprocessor} * device.multiprocessors;
  const u64 owners = owning_blocks(tuning, segments.count);
  const u64 size = segments.data_size;
  const bool few_owners = owners < capacity / 2;
  tuning.piece_length =
      std::bit_ceil(std::max(size / (pieces_per_multiprocessor * device.multiprocessors), least_runs_in_piece * run));
  tuning.most_for_block = std::max(tuning.piece_length, few_owners ? 0 : 2 * size / owners);
  const bool evenly_spread = segments.form == Segments::Form::uniform && segments.length <= tuning.most_for_block;
  if (size <= most_unshared_runs * run || evenly_spread) { return; }
  // Helpers hold their places until the last block has started, so they must leave room for it.
  const u64 available = few_owners ? capacity - owners : capacity / 2;
  tuning.helpers = static_cast<u32>(std::min(available, size / tuning.piece_length));
  tuning.spare_blocks = few_owners ? tuning.helpers : 0;
  // There is room for every piece, unless ranges overlap.
  const u64 shortest_shared =
      tuning.segments_per_warp == 0
          ? tuning.most_for_block
          : std::max<u64>(tuning.most_for_block / tuning.threads, tuning.longest_for_warp / fairly_long_share);
  tuning.most_pieces = static_cast<u32>(size / shortest_shared + size / tuning.piece_length);
}

}  // namespace

SegmentedReduceTuning segmented_reduce_tuning(const Plan& plan, const View& in, const SegmentViews& segments,
                                              Layout accumulator) {
  SegmentedReduceTuning usual = usual_batches(plan.device(), segments, run_of(in));
  if (accumulator.size() > sizeof(u64)) { usual.blocks_per_multiprocessor /= 2; }
  constexpr u32 most_bytes_for_thread = 64;
  usual.longest_for_thread =
      most_bytes_for_thread / std::max<u32>({in.widest_in_memory(), in.element.size(), sizeof(u32)});
  add_helpers(usual, plan.device(), segments, run_of(in));
  const SegmentedReduceTuning tuning = WithTuning<SegmentedReduceTuning>::or_else(usual);
  if (tuning.threads == 0 || tuning.threads % warp_size != 0 || tuning.segments_per_warp > warp_size) {
    plan.fail(ErrorKind::configuration, "the tuning needs whole warps, with at most 32 segments each");
  }
  return tuning;
}

u64 owning_blocks(const SegmentedReduceTuning& tuning, u64 segments) {
  return tiles_covering(segments, std::max(tuning.segments_per_warp * (tuning.threads / warp_size), 1U));
}

// Wide elements get fewer rows, to stay in registers. A lazy view is read an element at a time, which is slow in long
// slices, since neighbouring lanes then touch different lines of the cache.
FoldShape fold_shape(const SegmentedReduceTuning& tuning, const View& in, Builtin op) {
  constexpr u32 most_bytes = 128;
  const u32 run = run_of(in);
  const u32 bytes = in.element.size();
  const u32 most_rows = std::max(most_bytes / (run * bytes), 1U);
  const u32 most_in_slice = std::min({most_rows, mark_bits / run, is_plain_memory(in) ? most_rows : 2U});
  FoldShape shape{
      run, tuning.segments_per_warp == 0 ? 0 : std::clamp(tuning.warp_rows, 1U, most_in_slice),
      std::clamp(tuning.block_rows, 1U, is_monoid(op) ? std::min(most_rows, 2 * mark_bits / run) : most_in_slice),
      FoldShape::one_at_a_time};
  if (run > 1 && is_plain_memory(in) && address_of(in) % bytes == 0) {
    const auto phase = static_cast<u32>(address_of(in) % max_access_bytes / bytes);
    // Only slices use any other phase, and each is a kernel to compile.
    if (phase == 0 || shape.warp_rows != 0 || !is_monoid(op)) { shape.phase = phase; }
  }
  return shape;
}

}  // namespace ptxx::algorithms
