// The smallest sorts compare every key with every other.
#include "sort/ranking.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 compared_together = 4;

// How many of some codes come before this lane's record, which is one of the block's 32.
Value<u32> count_preceding(const AnyPointer& codes, const Value<u32>& first, const Value<u32>& count,
                           const AnyValue& own_code) {
  Var preceding = 0U;
  Var offset = 0U;
  const auto count_until = [&](const Value<u32>& position, const auto& is_before) {
    const Value end = min(max(position, first) - first, count);
    for (const Value next : range(offset, end, compared_together)) {
      const Items others = load(codes + next, compared_together);
      for (u32 index = 0; index < compared_together; ++index) {
        if_ (is_before(others[index], first + next + index)) { ++preceding; }
      }
    }
    offset = end;
  };
  // Only among the block's own records does a tie depend on the lane.
  const Value own_first = block_index() * warp_size;
  count_until(own_first, [&](const AnyValue& code, const Value<u32>& /*position*/) { return code <= own_code; });
  count_until(own_first + warp_size, [&](const AnyValue& code, const Value<u32>& position) {
    return precedes(code, position, own_code, own_first + lane_index());
  });
  count_until(~0U, [&](const AnyValue& code, const Value<u32>& /*position*/) { return code < own_code; });
  return preceding;
}

void sort_by_ranks(const KeyOrder& order, const Source& source, const Records& out, u32 items, bool waits_for_grid) {
  const u32 warps = declared_block_size("a sort") / warp_size;
  const Value count = convert<u32>(length_of(source));
  if_ (count == 0) { exit_(); }
  const Value<u32> share = tiles_covering(count, warps * compared_together) * compared_together;
  const Value first = min(warp_index() * share, count);
  const Rows rows = Rows::of_lanes(items, min(count - first, share));
  const Items keys = rows.read(source.keys(), first, out.keys().element());
  const RankedRecord record{source, out, count};

  // What lies past the last key has the last code and a later position, so it precedes nothing.
  const AnyPointer codes = shared(order.code_type(), warps * warp_size * items) + warp_index() * (warp_size * items);
  for (u32 row = 0; row < items; ++row) {
    const AnyValue code = order.encode(keys[row]);
    codes[rows.position(row)] = select(rows.has(row), code, ~zero_of(order.code_type()));
  }
  sync_warp();
  const Value before = count_preceding(codes, first, min(count - first, share), order.encode(record.key()));
  record.write(0U, before, waits_for_grid);
}

}  // namespace

bool plan_ranks(Plan& plan, const SortJob& job) {
  const SortBlock& shape = job.tuning.finish;
  if (!can_rank(plan.device(), shape, job.size())) { return false; }
  plan.launch("sort_by_ranks", kernel_options(shape), sort_by_ranks, job.order, job.inputs(), job.outputs(),
              shape.items, must_wait_for_grid(job.columns))
      .blocks(tiles_covering(job.size(), warp_size));
  return true;
}

}  // namespace ptxx::algorithms
