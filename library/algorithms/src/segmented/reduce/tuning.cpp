// How a segmented reduction's work is cut up.
#include <algorithm>
#include <bit>

#include "segmented/reduce/strategies.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 resident_threads = 1024;
constexpr u32 most_block_rows = 8;
// A stretch starts and ends later than a segment does. A block loads so many rounds in that time.
constexpr u64 rounds_worth_keeping = 5;

// What the choice of a shape goes by.
struct Census {
  u64 segments;
  u64 average_runs;
  u64 multiprocessors;

  // Whether a block for each would keep half the multiprocessors busy.
  [[nodiscard]] bool fills_device() const { return 2 * segments >= multiprocessors; }
  [[nodiscard]] bool has_at_most(u64 segments_per_multiprocessor) const {
    return segments <= segments_per_multiprocessor * multiprocessors;
  }
};

u64 resident_blocks(const SegmentedReduceTuning& tuning, const DeviceProperties& device) {
  return u64{tuning.blocks_per_multiprocessor} * device.multiprocessors;
}

// A block for each segment is the shortest code, and has the most loads in flight. But blocks start at about one a
// nanosecond, so the more segments there are, the longer they must be.
bool deserves_block_each(const Census& census) {
  return census.has_at_most(8) || census.average_runs > (census.has_at_most(64) ? 96 : 320);
}

// Few segments get the largest blocks that all run at once. Many get what covers the average in a round or two.
u32 threads_for_segment(const Census& census) {
  const u64 runs = census.average_runs;
  const bool left_to_helpers = !census.fills_device() && runs > rounds_worth_keeping * most_block_rows * 512;
  if (census.has_at_most(resident_threads / 512) && runs > 1024 && !left_to_helpers) { return 512; }
  if (census.has_at_most(resident_threads / 256) && runs > 128) { return 256; }
  if (runs > 1536) { return runs > 3072 ? 512 : 256; }
  return runs > 768 || census.has_at_most(24) ? 128 : 64;
}

SegmentedReduceTuning block_for_each(const Census& census) {
  // Each helper reads the bounds of all segments.
  constexpr u32 segments_per_helping_thread = 8;
  const u32 threads = threads_for_segment(census);
  const u32 rows = census.average_runs > u64{2} * threads ? most_block_rows : most_block_rows / 2;
  return {.threads = threads,
          .blocks_per_multiprocessor = resident_threads / threads,
          .segments_per_warp = 0,
          .block_rows = census.segments * census.average_runs <= threads ? 1 : rows,
          .few_segments = segments_per_helping_thread * threads};
}

// The average length chooses the batch, so that a warp has about two rounds of work and the device enough warps.
SegmentedReduceTuning batch_for_each(const Census& census, u64 elements, u32 run) {
  constexpr u64 runs_for_warp = 256;
  constexpr u64 most_warp_rows = 5;
  const u64 filling = census.segments / (resident_threads / warp_size * census.multiprocessors) + 1;
  const u64 segments_per_warp = std::clamp<u64>(std::min(runs_for_warp / census.average_runs, filling), 1, warp_size);
  // Where one slice can hold twice the average, wherever in a run that starts, it often holds each segment.
  const u64 holding_rows = tiles_covering((2 * std::max<u64>(elements, 1) - 1) / census.segments + run - 1, run);
  // If all warps run at once, the slowest is the whole call's time.
  const u64 usual_runs = 4 * runs_for_warp;
  const u64 longest_runs = filling <= segments_per_warp
                               ? std::clamp<u64>(4 * segments_per_warp * census.average_runs, runs_for_warp, usual_runs)
                               : usual_runs;
  return {.segments_per_warp = static_cast<u32>(segments_per_warp),
          .warp_rows = static_cast<u32>(holding_rows <= most_warp_rows ? holding_rows : 4),
          .block_rows = most_block_rows,
          .longest_for_warp = static_cast<u32>(longest_runs * run)};
}

// Far enough that the data arrives in time, and near enough that it is still in the cache. Only batches of short
// segments spend much of their time on offsets.
u64 prefetch_lead(const SegmentedReduceTuning& tuning, const DeviceProperties& device, const SegmentedReduction& call) {
  constexpr u32 fewest_segments_per_warp = 4;
  constexpr u64 share_of_cache = 16;
  const SegmentViews& segments = call.segments;
  if (segments.form == Segments::Form::uniform || tuning.segments_per_warp < fewest_segments_per_warp) { return 0; }
  const u64 owners = owning_blocks(tuning, segments.count);
  if (call.early_share(device, owners) != 0) { return 0; }
  const u64 batch_bytes = segments.data_size / owners * call.element_bytes() + 1;
  const u64 batches = std::min(device.l2_bytes / share_of_cache / batch_bytes, resident_blocks(tuning, device));
  return batches * tuning.segments_per_warp * (tuning.threads / warp_size);
}

// A block also keeps up to twice the average, or two multiprocessors' shares, if the segments fill the device.
// Helpers that are unlikely to have much to do leave room for the other blocks.
void add_stretch_helpers(SegmentedReduceTuning& tuning, const DeviceProperties& device, const SegmentViews& segments,
                         const Census& census, u64 run) {
  constexpr u64 least_runs_in_stretch = 1024;
  const u64 size = segments.data_size;
  const u64 average = size / segments.count;
  tuning.piece_length = least_runs_in_stretch * run;
  tuning.most_for_block = std::max(rounds_worth_keeping * most_block_rows * tuning.threads * run,
                                   census.fills_device() ? 2 * std::min(average, size / device.multiprocessors) : 0);
  if ((segments.form == Segments::Form::uniform ? segments.length : size) <= tuning.most_for_block) { return; }
  const u64 wanted = tiles_covering(resident_blocks(tuning, device), average > tuning.most_for_block ? 1 : 2);
  tuning.helpers = static_cast<u32>(std::min(wanted, size / tuning.piece_length));
}

// Posting costs several microseconds, so a block keeps up to twice its share, and nothing is shared where one block
// could read all the data in that time.
void add_board_helpers(SegmentedReduceTuning& tuning, const DeviceProperties& device, const SegmentViews& segments,
                       u64 run) {
  constexpr u64 pieces_per_multiprocessor = 16;
  constexpr u64 least_runs_in_piece = 2048;
  constexpr u64 most_unshared_runs = 32'768;
  const u64 size = segments.data_size;
  tuning.piece_length =
      std::bit_ceil(std::max(size / (pieces_per_multiprocessor * device.multiprocessors), least_runs_in_piece * run));
  tuning.most_for_block = std::max(tuning.piece_length, 2 * size / owning_blocks(tuning, segments.count));
  const bool evenly_spread = segments.form == Segments::Form::uniform && segments.length <= tuning.most_for_block;
  if (size <= most_unshared_runs * run || evenly_spread) { return; }
  // Helpers hold their places until the last block has started, so they must leave room for it.
  tuning.helpers = static_cast<u32>(std::min(resident_blocks(tuning, device) / 2, size / tuning.piece_length));
  // There is room for every piece, unless ranges overlap.
  const u64 shortest_shared =
      tuning.segments_per_warp == 0
          ? tuning.most_for_block
          : std::max<u64>(tuning.most_for_block / tuning.threads, tuning.longest_for_warp / fairly_long_share);
  tuning.most_pieces = static_cast<u32>(size / shortest_shared + size / tuning.piece_length);
}

}  // namespace

SegmentedReduceTuning segmented_reduce_tuning(const Plan& plan, const SegmentedReduction& call) {
  constexpr u32 most_bytes_for_thread = 64;
  const u32 run = run_length(call.element_bytes());
  const u64 elements = call.segments.data_size;
  const Census census{call.segments.count, elements / run / call.segments.count + 1, plan.device().multiprocessors};
  SegmentedReduceTuning usual =
      deserves_block_each(census) ? block_for_each(census) : batch_for_each(census, elements, run);
  if (call.accumulator().size() > sizeof(u64)) { usual.blocks_per_multiprocessor /= 2; }
  usual.longest_for_thread = most_bytes_for_thread / std::max<u32>(call.element_bytes(), sizeof(u32));
  if (helpers_see_all(usual, call.segments.count)) {
    add_stretch_helpers(usual, plan.device(), call.segments, census, run);
  } else {
    add_board_helpers(usual, plan.device(), call.segments, run);
  }
  usual.prefetch_lead = prefetch_lead(usual, plan.device(), call);
  const SegmentedReduceTuning tuning = WithTuning<SegmentedReduceTuning>::or_else(usual);
  if (tuning.threads == 0 || tuning.threads % warp_size != 0 || tuning.segments_per_warp > warp_size) {
    plan.fail(ErrorKind::configuration, "the tuning needs whole warps, with at most 32 segments each");
  }
  return tuning;
}

u64 owning_blocks(const SegmentedReduceTuning& tuning, u64 segments) {
  return tiles_covering(segments, std::max(tuning.segments_per_warp * (tuning.threads / warp_size), 1U));
}

bool helpers_see_all(const SegmentedReduceTuning& tuning, u64 segments) {
  return tuning.segments_per_warp == 0 && segments <= std::min(tuning.few_segments, tuning.threads * warp_size);
}

}  // namespace ptxx::algorithms
