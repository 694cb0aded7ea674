#include <ptxx/algorithms/segmented/reduce.hpp>

#include <fmt/core.h>

#include "segmented/reduce/strategies.hpp"

namespace ptxx::algorithms {
namespace {

// A matrix with no columns still has rows, and only the output says how many.
void fill_with_initial(const DeviceReduction& call) {
  if_ (global_index() < call.out().size()) { call.out().write(global_index(), call.initial()); }
}

void launch_reduction(Plan& plan, const SegmentedReduction& call) {
  const SegmentedReduceTuning tuning = segmented_reduce_tuning(plan, call);
  if (call.segments.form == Segments::Form::uniform && call.segments.length <= tuning.longest_for_thread) {
    launch_tiny_uniform(plan, call);
  } else if (helpers_see_all(tuning, call.segments.count) || (tuning.segments_per_warp == 0 && tuning.helpers == 0)) {
    launch_block_each(plan, call, tuning);
  } else {
    launch_batches(plan, call, tuning);
  }
}

}  // namespace

void segmented_reduce(OnStream stream, const View& in, const Segments& segments, const View& out, const Operator& op,
                      std::optional<HostValue> initial) {
  Plan plan{stream, "segmented_reduce"};
  const SegmentViews views = checked_segments(plan, segments, in.size, {out});
  plan.require_usable({in}, {out}, {op});
  const SegmentedReduction call{in, views, out, op, initial};
  if (views.form == Segments::Form::uniform && segments.length() == 0) {
    constexpr u32 threads = 256;
    plan.launch("empty_segments", {.block = threads}, fill_with_initial, call)
        .blocks(tiles_covering(out.size, threads));
  } else if (views.count != out.size) {
    plan.fail(ErrorKind::length,
              fmt::format("{} segments but {} outputs; the lengths must match", views.count, out.size));
  } else if (views.count != 0) {
    launch_reduction(plan, call);
  }
  plan.run();
}

}  // namespace ptxx::algorithms
