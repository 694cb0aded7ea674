#include <ptxx/algorithms/segmented/reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "segmented/reduce/kernel.hpp"
#include "segmented/reduce/shapes.hpp"
#include "segmented/reduce/tiny_uniform.hpp"

namespace ptxx::algorithms {
namespace {

// A matrix with no columns still has rows, and only the output says how many.
void fill_with_initial(const DeviceView& out, const DeviceOperator& function, const std::optional<AnyValue>& initial) {
  const AnyValue value = initial ? *initial : function.combine().identity(accumulator_for(out.element()));
  if_ (global_index() < out.size()) { out.write(global_index(), value); }
}

void launch_reduction(Plan& plan, const View& in, const SegmentViews& segments, const View& out, const Operator& op,
                      std::optional<HostValue> initial) {
  const Layout accumulator = accumulator_for(out.element);
  const SegmentedReduceTuning tuning = segmented_reduce_tuning(plan, in, segments, accumulator);
  if (segments.form == Segments::Form::uniform && segments.length <= tuning.longest_for_thread) {
    launch_tiny_uniform(plan, in, segments, out, op, initial);
    return;
  }
  const u64 blocks = std::max<u64>(owning_blocks(tuning, segments.count) + tuning.spare_blocks, tuning.helpers);
  std::optional<PieceBoard::Memory> board;
  if (tuning.helpers != 0) {
    const u64 resident = u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors;
    board = {PieceBoard::borrow(plan, accumulator, tuning.most_pieces), tuning.most_pieces, tuning.helpers,
             static_cast<u32>(std::clamp<u64>(resident, tuning.helpers, blocks))};
  }
  const BatchLimits limits{tuning.segments_per_warp, tuning.longest_for_warp, tuning.most_for_block,
                           static_cast<u32>(std::bit_width(tuning.piece_length / 2))};
  plan.launch("segmented_reduce", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
              segmented_reduce_kernel, in, segments, out, op, initial, limits, board,
              fold_shape(tuning, in, op.builtin()))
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
