#include <ptxx/algorithms/segmented/reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "segmented/headed_tile.hpp"
#include "segmented/reduce/kernel.hpp"

namespace ptxx::algorithms {
namespace {

// A matrix with no columns still has rows, and only the output says how many.
void fill_with_initial(const DeviceView& out, const DeviceOperator& function, const std::optional<AnyValue>& initial) {
  const AnyValue value = initial ? *initial : function.combine().identity(accumulator_for(out.element()));
  if_ (global_index() < out.size()) { out.write(global_index(), value); }
}

u64 owning_blocks(const SegmentedReduceTuning& tuning, u64 segments) {
  return tiles_covering(segments, std::max(tuning.segments_per_warp * (tuning.threads / warp_size), 1U));
}

// The average length chooses the batch, so that a block has enough loads in flight and the device enough blocks.
SegmentedReduceTuning usual_batches(const DeviceProperties& device, const SegmentViews& segments, u32 run) {
  constexpr u64 runs_for_warp = 256;
  constexpr u64 warps_at_once = 32;
  const u64 average_runs = segments.data_size / segments.count / run + 1;
  if (segments.count <= u64{4} * device.multiprocessors) {
    return {.threads = 256, .blocks_per_multiprocessor = 4, .segments_per_warp = 0, .block_rows = average_runs > 512 ? 8U : 4U};
  }
  if (average_runs > 2 * runs_for_warp || segments.count <= u64{8} * device.multiprocessors) {
    return {.segments_per_warp = 0, .block_rows = average_runs > 256 ? 8U : 4U};
  }
  const u64 filling = segments.count / (warps_at_once * device.multiprocessors) + 1;
  // Where one slice can hold twice the average, it often holds each segment.
  constexpr u64 most_warp_rows = 5;
  return {.segments_per_warp = static_cast<u32>(std::clamp<u64>(std::min(runs_for_warp / average_runs, filling), 1, warp_size)),
          .warp_rows = static_cast<u32>(average_runs <= 3 ? std::min(2 * average_runs, most_warp_rows) : 4),
          .longest_for_warp = static_cast<u32>(4 * runs_for_warp * run)};
}

SegmentedReduceTuning usual_reduce_tuning(const DeviceProperties& device, const SegmentViews& segments, u32 run) {
  SegmentedReduceTuning tuning = usual_batches(device, segments, run);
  const u64 capacity = u64{tuning.blocks_per_multiprocessor} * device.multiprocessors;
  const u64 owners = owning_blocks(tuning, segments.count);
  const u64 size = segments.data_size;
  const bool few_owners = owners < capacity / 2;
  tuning.piece_length = std::bit_ceil(std::max<u64>(size / (16 * u64{device.multiprocessors}), u64{2048} * run));
  tuning.most_for_block = std::max(tuning.piece_length, few_owners ? 0 : 2 * size / owners);
  const bool evenly_spread = segments.form == Segments::Form::uniform && segments.length <= tuning.most_for_block;
  if (size > u64{32768} * run && !evenly_spread) {
    tuning.helpers = static_cast<u32>(std::min(few_owners ? capacity - owners : std::min(owners, capacity), size / tuning.piece_length));
    tuning.spare_blocks = few_owners ? tuning.helpers : 0;
  }
  return tuning;
}

// Wide elements get fewer rows, to stay in registers.
FoldShape fold_shape(const SegmentedReduceTuning& tuning, const View& in, u32 run) {
  constexpr u32 most_bytes = 128;
  const u32 most_rows = std::max(std::min(mark_bits / run, most_bytes / (run * in.element.size())), 1U);
  return {run, tuning.segments_per_warp == 0 ? 0 : std::clamp(tuning.warp_rows, 1U, most_rows), std::clamp(tuning.block_rows, 1U, most_rows),
          in.kind == View::Kind::memory && in.is_aligned() ? 1U : 0U};
}

void launch_reduction(Plan& plan, const View& in, const SegmentViews& segments, const View& out, const Operator& op,
                      std::optional<HostValue> initial) {
  const u32 run = run_length(in.widest_in_memory());
  const SegmentedReduceTuning tuning =
      WithTuning<SegmentedReduceTuning>::or_else(usual_reduce_tuning(plan.device(), segments, run));
  if (tuning.threads == 0 || tuning.threads % warp_size != 0 || tuning.segments_per_warp > warp_size) {
    plan.fail(ErrorKind::configuration, "the tuning needs whole warps, with at most 32 segments each");
  }
  const u64 blocks = std::max<u64>(owning_blocks(tuning, segments.count) + tuning.spare_blocks, tuning.helpers);
  std::optional<PieceBoard::Memory> board;
  if (tuning.helpers != 0) {
    const u64 resident = u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors;
    board = {PieceBoard::borrow(plan, accumulator_for(out.element), tuning.most_pieces), tuning.most_pieces,
             tuning.helpers, static_cast<u32>(std::clamp<u64>(resident, tuning.helpers, blocks))};
  }
  const BatchLimits limits{tuning.segments_per_warp, tuning.longest_for_warp, tuning.most_for_block,
                           static_cast<u32>(std::bit_width(tuning.piece_length / 2)), tuning.blocks_ahead};
  plan.launch("segmented_reduce", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
              segmented_reduce_kernel, in, segments, out, op, initial, limits, board, fold_shape(tuning, in, run))
      .blocks(blocks);
}

}  // namespace

void segmented_reduce(OnStream stream, const View& in, const Segments& segments, const View& out, const Operator& op,
                      std::optional<HostValue> initial) {
  Plan plan{stream, "segmented_reduce"};
  const SegmentViews views = checked_segments(plan, segments, in.size, {out});
  plan.require_usable({in}, {out}, {op});
  if (views.form == Segments::Form::uniform && segments.length() == 0) {
    constexpr u32 threads = 256;
    plan.launch("empty_segments", {.block = threads}, fill_with_initial, out, op, initial)
        .blocks(tiles_covering(out.size, threads));
  } else if (views.count != out.size) {
    plan.fail(ErrorKind::length,
              fmt::format("{} segments but {} outputs; the lengths must match", views.count, out.size));
  } else if (views.count != 0) {
    launch_reduction(plan, in, views, out, op, initial);
  }
  plan.run();
}

}  // namespace ptxx::algorithms
