// Many keys from one sequence. The grid finds a cut and collects the entries up to it, which are then sorted.
#include <algorithm>
#include <bit>

#include "merge/merger.hpp"
#include "top_k/job.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 selection_threads = 1024;
constexpr u32 selection_counters = cut_counters(selection_threads);
// Enough for 64 bits of code and 64 of position.
constexpr u32 most_selection_rounds = 2 * (64 / std::countr_zero(selection_counters) + 1);

void for_each_entry(const DeviceView& keys, const KeyOrder& order, Layout entry, const EntryVisitor& visit) {
  constexpr u32 loads_in_flight = 8;
  constexpr u64 tile_size = u64{loads_in_flight} * selection_threads;
  for (const Value first : range(block_index(Axis::x) * tile_size + thread_index(), keys.size(),
                                 grid_size(Axis::x) * tile_size, {.unroll = false})) {
    const Value left = convert<u32>(min(keys.size() - first, tile_size));
    const AnyValue nothing = zero_of(keys.element());
    Items loaded;
    for (u32 offset = 0; offset < tile_size; offset += selection_threads) {
      loaded.emplace_back(select(offset < left, [&] { return keys.read(first + offset); }, nothing));
    }
    for (u32 item = 0; item < loads_in_flight; ++item) {
      const u32 offset = item * selection_threads;
      if_ (offset < left) { visit(make_entry(entry, order.encode(loaded[item]), first + offset)); }
    }
  }
}

// `totals` starts as zeros: the number of selected entries, and then counters for each round.
void select_entries(const DeviceView& keys, const KeyOrder& order, const AnyPointer& totals, const AnyPointer& selected,
                    Value<u64> k, Value<u64> room) {
  const Layout entry = selected.element();
  const Layout word = word_of(entry);
  const auto for_each = [&](const EntryVisitor& visit) { for_each_entry(keys, order, entry, visit); };
  Var<u32> rounds = 0;
  const auto add_other_blocks = [&](const Items& counts) {
    const AnyPointer own =
        totals + (1 + rounds * selection_counters + thread_index() * static_cast<u32>(counts.size()));
    for (std::size_t item = 0; item < counts.size(); ++item) {
      if_ (counts[item] != 0U) { atomic_add(own + item, counts[item]); }
    }
    sync_grid();
    rounds += 1;
    Items sums;
    for (std::size_t item = 0; item < counts.size(); ++item) { sums.emplace_back(own[item]); }
    return sums;
  };
  const u64 highest_code = ~u64{0} >> (64 - 8 * keys.element().size());
  const AnyValue cut =
      find_cut({zero_of(entry), make_entry(entry, highest_code, keys.size() - 1), convert(keys.size(), word),
                convert(k, word), convert(room, word), for_each, add_other_blocks});
  for_each([&](const AnyValue& one) {
    if_ (!entry_precedes(cut, one)) {
      const AnyValue slot = atomic_add(totals, 1U);
      if_ (slot < room) { selected[slot] = one; }
    }
  });
}

void write_winners(const DeviceView& keys, const DeviceView& sorted, const Source& out) {
  for (const Value place : grid_stride(min(sorted.size(), out.keys().size()))) {
    write_winner(keys, position_of(sorted.read(place)), out, place);
  }
}

template <class Word>
Operator entry_order() {
  using Entry = Value<EntryOf<Word>>;
  static constexpr auto less = [](const Entry& a, const Entry& b) { return entry_precedes(a, b); };
  return Operator::of<bool, EntryOf<Word>, EntryOf<Word>>(less);
}

}  // namespace

void plan_selection(Plan& plan, const TopKJob& job) {
  // With this much to spare, one round is enough for evenly spread keys.
  const u64 room = std::min(job.keys.size, job.k + job.k / 8 + 2 * job.keys.size / selection_counters);
  const Layout word = word_of(job.entry());
  const View totals = plan.scratch(word, 1 + most_selection_rounds * selection_counters);
  const View entries = plan.scratch(job.entry(), room);
  plan.clear(totals.memory);
  plan.launch("top_k_select", {.block = selection_threads}, select_entries, job.keys, job.order, totals, entries, job.k,
              room)
      .resident_blocks(tiles_covering(job.keys.size, selection_threads));

  const View selected = View::first(entries, View::of_memory(word, totals.memory.subspan(0, word.size())));
  plan_merge_sort(plan, {SortColumn::in_place(selected)},
                  word == Scalar::u32 ? entry_order<u32>() : entry_order<u64>());
  constexpr u32 threads = 256;
  plan.launch("top_k_write", {.block = threads}, write_winners, job.keys, selected, job.out)
      .blocks(std::min<u64>(tiles_covering(job.k, threads), plan.device().max_grid.x));
}

}  // namespace ptxx::algorithms
