// Checks a call of `top_k`, and chooses how to do it.
#include <fmt/core.h>

#include "top_k/tuning.hpp"

namespace ptxx::algorithms {
namespace {

void check_top_k(const Plan& plan, const View& keys, const View& out_keys, const View& out_indices) {
  plan.require_same_length(out_keys, "output keys", out_indices, "output indices");
  plan.require_usable({keys}, {out_keys, out_indices});
  if (keys.size != 0) { plan.require_positions(out_indices, keys.size - 1); }
}

void require_enough_keys(const Plan& plan, u64 k, u64 keys) {
  if (k > keys) {
    plan.fail(ErrorKind::length, fmt::format("{} keys are asked for out of {}; shorten the outputs", k, keys));
  }
}

HostOrder best_first(const View& keys, TopKOptions options) {
  return {keys.element.scalar(), !options.smallest, {0, 8 * keys.element.size()}};
}

void run_top_k(OnStream stream, Plan& plan, const TopKJob& job) {
  if (const CutTuning cut = cut_tuning(plan, job); !job.segments && job.k > cut.most_kept) {
    job.keys.size <= cut.most_sorted ? sort_and_write_keys(stream, plan, job) : run_selection(stream, plan, job, cut);
    return;
  }
  plan_shortlists(plan, job, top_k_tuning(plan, job, job.mean_length()));
  plan.run();
}

}  // namespace

void top_k(OnStream stream, const View& keys, const View& out_keys, const View& out_indices, TopKOptions options) {
  Plan plan{stream, "top_k"};
  check_top_k(plan, keys, out_keys, out_indices);
  require_enough_keys(plan, out_keys.size, keys.size);
  if (out_keys.size == 0) { return; }
  run_top_k(stream, plan, {keys, std::nullopt, {out_keys, out_indices}, best_first(keys, options), out_keys.size});
}

void segmented_top_k(OnStream stream, const View& keys, const Segments& segments, const View& out_keys,
                     const View& out_indices, TopKOptions options) {
  Plan plan{stream, "segmented_top_k"};
  check_top_k(plan, keys, out_keys, out_indices);
  const SegmentViews views = checked_segments(plan, segments, keys.size, {out_keys, out_indices});
  if (out_keys.size == 0) { return; }
  if (views.count == 0 || out_keys.size % views.count != 0) {
    plan.fail(ErrorKind::length,
              fmt::format("{} outputs for {} segments; give each segment the same number", out_keys.size, views.count));
  }
  const u64 k = out_keys.size / views.count;
  const bool is_uniform = views.form == Segments::Form::uniform;
  require_enough_keys(plan, k, is_uniform ? keys.size - (views.count - 1) * views.length : keys.size);
  run_top_k(stream, plan, {keys, views, {out_keys, out_indices}, best_first(keys, options), k});
}

}  // namespace ptxx::algorithms
