// The smallest sorts. Comparing every key with every other takes a whole device less time than one block needs to
// sort them, however they are spread.
#include <algorithm>

#include "sort/job.hpp"
#include "sort/rows.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 compared_together = 4;

// How many of some codes come before this lane's record, which is one of the block's 32.
Value<u32> count_preceding(const AnyPointer& codes, const Value<u32>& first, const Value<u32>& count,
                           const AnyValue& own_code) {
  Var preceding = 0U;
  Var offset = 0U;
  const auto count_until = [&](const Value<u32>& position, const auto& precedes) {
    const Value end = min(max(position, first) - first, count);
    for (const Value next : range(offset, end, compared_together)) {
      const Items others = load(codes + next, compared_together);
      for (u32 index = 0; index < compared_together; ++index) {
        if_ (precedes(others[index], first + next + index)) { ++preceding; }
      }
    }
    offset = end;
  };
  // Only among the block's own records does a tie depend on the lane.
  const Value own_first = block_index() * warp_size;
  count_until(own_first, [&](const AnyValue& code, const Value<u32>& /*position*/) { return code <= own_code; });
  count_until(own_first + warp_size, [&](const AnyValue& code, const Value<u32>& position) {
    return code < own_code || (code == own_code && position < own_first + lane_index());
  });
  count_until(~0U, [&](const AnyValue& code, const Value<u32>& /*position*/) { return code < own_code; });
  return preceding;
}

// Each lane of every warp stands for one of the block's 32 records, and each warp compares them with a share of all.
void sort_by_ranks(const KeyOrder& order, const Source& source, const Records& out, u32 items, bool is_in_place) {
  const u32 warps = declared_block_size("a sort") / warp_size;
  const Value count = convert<u32>(length_of(source));
  if_ (count == 0) { exit_(); }
  const Value<u32> share = tiles_covering(count, warps * compared_together) * compared_together;
  const Value first = min(warp_index() * share, count);
  const Rows rows = Rows::of_lanes(items, min(count - first, share));
  const Items keys = rows.read(source.keys(), first, out.keys().element());
  const Value own = block_index() * warp_size + lane_index();
  Columns<AnyValue> record;
  for (std::size_t column = 0; column < out.size(); ++column) {
    record.emplace_back(bit_cast(source[column].read(min(own, count - 1)), out[column].element()));
  }

  // What lies past the last key has the last code and a later position, so it precedes nothing.
  const AnyPointer codes = shared(order.code_type(), warps * warp_size * items) + warp_index() * (warp_size * items);
  for (u32 row = 0; row < items; ++row) {
    const AnyValue code = order.encode(keys[row]);
    codes[rows.position(row)] = select(rows.has(row), code, ~zero_of(order.code_type()));
  }
  sync_warp();
  const Value before = count_preceding(codes, first, min(count - first, share), order.encode(record.keys()));

  const Shared<u32> of_warps = shared<u32>(std::size_t{warps} * warp_size);
  of_warps[thread_index()] = before;
  is_in_place ? sync_grid() : sync_block();
  if_ (warp_index() == 0 && own < count) {
    AnyValue rank = 0U;
    for (u32 warp = 0; warp < warps; ++warp) { rank = rank + of_warps[warp * warp_size + lane_index()]; }
    for (std::size_t column = 0; column < out.size(); ++column) { out[column][rank] = record[column]; }
  }
}

}  // namespace

bool plan_ranks(Plan& plan, const SortJob& job) {
  const SortBlock& shape = job.tuning.finish;
  const u64 blocks = tiles_covering(job.size(), warp_size);
  const bool fits_device = blocks <= u64{plan.device().multiprocessors} * shape.per_multiprocessor;
  if (job.size() > u64{shape.threads} * shape.items || !fits_device) { return false; }
  plan.launch("sort_by_ranks", kernel_options(shape), sort_by_ranks, job.order, job.inputs(), job.outputs(),
              shape.items, std::ranges::any_of(job.columns, may_be_in_place))
      .blocks(blocks);
  return true;
}

}  // namespace ptxx::algorithms
