#include "merge/counting_sort.hpp"

#include <ptxx/collectives/reduce.hpp>

#include <algorithm>

#include "base/mailboxes.hpp"
#include "merge/merger.hpp"
#include "sort/job.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 counting_threads = 1024;
constexpr u32 counting_warps = counting_threads / warp_size;

// One lane's key, and how it compares with a row: the 32 keys from `start` on, in shared memory.
struct Contender {
  const DeviceOperator& less;
  AnyValue key;
  Value<u32> index;

  [[nodiscard]] Value<u32> count_in_whole_row(const AnyPointer& row, bool is_earlier) const {
    Var<u32> before = 0;
    const u32 run = run_length(key.layout().size());
    for (u32 first = 0; first < warp_size; first += run) {
      for (const AnyValue& other : load(row + first, run)) {
        if_ (is_earlier ? Value<bool>{!less(key, other)} : Value<bool>{less(other, key)}) { before += 1; }
      }
    }
    return before;
  }

  [[nodiscard]] Value<u32> count_in_any_row(const AnyPointer& row, const Value<u32>& start,
                                            const Value<u32>& size) const {
    Var<u32> before = 0;
    for (const Value offset : range(size)) {
      const AnyValue other = row[offset];
      const Value<bool> is_earlier = start + offset < index;
      const AnyValue late = select(is_earlier, key, other);
      const AnyValue early = select(is_earlier, other, key);
      if_ (start + offset != index && less(late, early) != is_earlier) { before += 1; }
    }
    return before;
  }

  // Among every `step`-th row from the given one on. A warp's contenders are one row.
  [[nodiscard]] Value<u32> count_before(const DeviceView& keys, const Value<u32>& length, const Value<u32>& first_row,
                                        const Value<u32>& step) const {
    const AnyPointer row = shared(keys.element(), counting_threads) + warp_index() * warp_size;
    const auto read_row = [&](const Value<u32>& start) { return keys.read(min(start + lane_index(), length - 1)); };
    const Value<u32> own_start = index - lane_index();
    AnyVar next = read_row(first_row * warp_size);
    Var<u32> before = 0;
    for (const Value start : range(first_row * warp_size, length, step * warp_size, {.unroll = false})) {
      row[lane_index()] = next;
      next = read_row(start + step * warp_size);
      sync_warp();
      if_ (start < own_start) {
        before += count_in_whole_row(row, true);
      } else if_ (start > own_start && length - start >= warp_size) {
        before += count_in_whole_row(row, false);
      } else {
        before += count_in_any_row(row, start, min(length - start, warp_size));
      }
      sync_warp();
    }
    return before;
  }
};

// Both records of a pair put the same question to the comparator, so places are the scores of a tournament. Their
// squares add up to those of the indices only if no two are equal, and otherwise to less. This is also where blocks
// learn that all have read their input.
Value<bool> places_differ(const Value<u32>& place, const Value<u32>& index, const DeviceWorkspace& workspace,
                          bool in_place) {
  const Value<u32> blocks = grid_size(Axis::x);
  Var<u64> shortfall = block::reduce(mul_wide(index, index) - mul_wide(place, place), ops::plus);
  if_ (blocks > 1) {
    const Mailboxes shortfalls = workspace.mailboxes(Scalar::u64);
    if_ (thread_index() == 0) {
      if (in_place) { fence(); }
      shortfalls.send(block_index(Axis::x), shortfall);
    }
    shortfall = shortfalls.await_and_reduce(blocks, Builtin::plus);
    if (in_place) {
      if_ (thread_index() < blocks) { fence(); }
      sync_block();
    }
  }
  return shortfall == 0;
}

// A block has `rows` rows of records, and `teams` warps share the counting for each. If the comparator is no strict
// weak order, the records may keep their places.
void sort_by_counting(const Source& in, const Source& out, const DeviceOperator& less, const DeviceWorkspace& workspace,
                      Value<u32> rows, Value<u32> teams, bool in_place) {
  const Value length = convert<u32>(common_length(in));
  if_ (length == 0) { exit_(); }
  if_ (thread_index() == 0 && grid_size(Axis::x) > 1) { workspace.mailboxes(Scalar::u64).warm(block_index(Axis::x)); }
  const Shared<u32> counts = shared<u32>(counting_threads);
  const Value<u32> team = warp_index() / rows;
  const Value<u32> index = (block_index(Axis::x) - team) * rows * warp_size + thread_index();
  const Value<bool> is_writer = team == 0 && index < length;
  const Items record = in.map([&](const DeviceView& column) { return column.read(min(index, length - 1)); });
  Var<u32> place = 0;
  if_ (team < teams) { place = Contender{less, record.front(), index}.count_before(in.keys(), length, team, teams); }
  counts[thread_index()] = place;
  sync_block();
  for (const Value other : range(1U, select(is_writer, teams, 0U))) {
    place += counts[thread_index() + other * rows * warp_size];
  }
  const Value is_sorted = places_differ(select(is_writer, place, index), index, workspace, in_place);
  if_ (is_writer) {
    for (std::size_t column = 0; column < out.size(); ++column) {
      out[column].write(select(is_sorted, place, index), record[column]);
    }
  }
}

}  // namespace

u32 most_countable(const DeviceProperties& device) { return device.multiprocessors * counting_threads; }

void plan_counting_sort(Plan& plan, const Columns<SortColumn>& columns, const Operator& less) {
  // One block is sooner done with these than several that must meet.
  constexpr u32 most_rows_alone = 10;
  const auto all_rows = static_cast<u32>(tiles_covering(columns.keys().in.size, warp_size));
  if (all_rows == 0) { return; }
  const u32 rows = all_rows <= most_rows_alone ? all_rows : tiles_covering(all_rows, plan.device().multiprocessors);
  const u32 blocks = tiles_covering(all_rows, rows);
  Step& step =
      plan.launch("merge_sort_by_counting", {.block = counting_threads}, sort_by_counting, inputs_of(columns),
                  outputs_of(columns), less, blocks > 1 ? workspace_for(plan, Scalar::u64, blocks) : Workspace{}, rows,
                  std::min(counting_warps / rows, all_rows), std::ranges::any_of(columns, may_be_in_place));
  step.blocks(blocks);
  if (blocks > 1) { step.cooperative(); }
}

}  // namespace ptxx::algorithms
