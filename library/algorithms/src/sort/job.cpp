#include "sort/job.hpp"

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {

void require_apart(const Plan& plan, const View& in, const View& out) {
  if (in.kind != View::Kind::memory || share_memory(in, out)) { plan.require_usable({in}, {out}); }
}

void check_columns(const Plan& plan, const Columns<SortColumn>& columns) {
  const SortColumn& keys = columns.keys();
  const SortColumn& values = columns.values();
  plan.require_same_length(keys.in, "keys", keys.out, "output keys");
  plan.require_same_length(keys.in, "keys", values.in, "values");
  plan.require_same_length(values.in, "values", values.out, "output values");
  for (const SortColumn& column : columns) {
    plan.require_usable({column.in}, {column.out}, {}, Plan::InPlace::allowed);
    if (column.alternate) { plan.require_usable({column.in}, {*column.alternate}); }
  }
  if (!columns.has_values()) { return; }
  for_each_written(keys, [&](const View& of_keys) {
    require_apart(plan, values.in, of_keys);
    for_each_written(values, [&](const View& of_values) {
      if (share_memory(of_keys, of_values)) { plan.require_usable({}, {of_keys, of_values}); }
    });
  });
  for_each_written(values, [&](const View& of_values) { require_apart(plan, keys.in, of_values); });
}

bool may_be_in_place(const SortColumn& column) { return share_memory(column.in, column.out); }

void check_tuning(const Plan& plan, const SortTuning& tuning) {
  constexpr u32 most_bits = 8;
  constexpr u32 most_items = 32;
  const auto suits = [](const SortBlock& block, u32 bits) {
    return bits <= most_bits && block.threads % warp_size == 0 && block.threads >= 1U << bits && block.items != 0 &&
           block.items <= most_items;
  };
  bool is_usable = tuning.digit_bits != 0 && suits(tuning.scatter, tuning.digit_bits);
  if (tuning.strategy == SortStrategy::one_launch || tuning.strategy == SortStrategy::two_levels) {
    const u32 lightest_load = std::min(tuning.even_load, tuning.uneven_load);
    is_usable = is_usable && tuning.bucket_bits >= 3 && lightest_load >= 10 && tuning.counter_copies <= warp_size &&
                std::has_single_bit(tuning.counter_copies) && suits(tuning.sample, tuning.bucket_bits) &&
                suits(tuning.group, tuning.bucket_bits) &&
                suits(tuning.finish, tuning.strategy == SortStrategy::one_launch ? tuning.bucket_bits : 0);
  }
  if (tuning.strategy == SortStrategy::ranks) {
    is_usable = is_usable && tuning.bucket_bits >= 3 && suits(tuning.finish, tuning.bucket_bits);
  }
  if (!is_usable) {
    plan.fail(ErrorKind::configuration, "a member of the SortTuning is outside the range that its comment gives");
  }
}

}  // namespace ptxx::algorithms
