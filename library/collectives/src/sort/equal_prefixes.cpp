// Puts right the runs of sorted words whose prefixes do not tell their keys apart.
#include "sort/tile_work.hpp"

namespace ptxx::block::sorting {
namespace {

// A thread hands a run to its warp after so many moves, or words.
constexpr u32 most_moves = 6;
constexpr u32 longest_inserted = 24;
// The words of such a run that a lane holds.
constexpr u32 run_rows = 4;
// The work after which a thread, or a warp, leaves the tile to the sort by digits.
constexpr u32 most_thread_steps = 160;
constexpr u32 most_warp_steps = 256;

// Gives a bit for each word of this thread's window at which a run of equal prefixes begins. The counters get a bit
// for each word whose run goes on, so that nobody has to look at a word that another thread may be moving.
Value<u32> find_equal_prefixes(const TileWork& tile) {
  const auto ties = [&](const Value<u32>& a, const Value<u32>& b) { return (a ^ b) <= tile.slot_mask(); };
  const Value first = thread_index() * tile.shape.items;
  Var starts = 0U;
  if_ (first < tile.occupancy.count) {
    AnyValue word = tile.words[first];
    const Value continues = first != 0 && ties(tile.words[first - 1], word);
    for (u32 index = 0; index < tile.shape.items; ++index) {
      const Value next = tile.words[first + (index + 1)];
      starts |= select(ties(word, next), 1U << index, 0U);
      word = next;
    }
    starts &= ~(~0U << (tile.occupancy.count - 1 - first));
    tile.counters[thread_index()] = starts;
    starts &= ~(starts << 1 | convert<u32>(continues));
  }
  sync_block();
  return starts;
}

Value<bool> run_goes_on(const TileWork& tile, const Value<u32>& place) {
  return (tile.counters[place / tile.shape.items] >> place % tile.shape.items & 1) != 0;
}

// An insertion sort, which suits the usual runs: short ones, and those of one key. False if it gave up.
Value<bool> insert_run(const TileWork& tile, const Value<u32>& start, Var<u32>& steps) {
  Var next = start;
  Var moves = 0U;
  Var is_done = false;
  while_ (!is_done && moves <= most_moves && steps <= most_thread_steps && next - start < longest_inserted) {
    ++next;
    ++steps;
    const Value word = tile.words[next];
    const AnyValue code = tile.code_of(word);
    Var place = next;
    while_ (place > start) {
      const Value previous = tile.words[place - 1];
      if_ (tile.code_of(previous) <= code) { break_(); }
      tile.words[place] = previous;
      --place;
    }
    tile.words[place] = word;
    moves += next - place;
    is_done = !run_goes_on(tile, next);
  }
  return is_done;
}

// The whole warp finds a run's length, which counts as zero if the run is in order already.
Value<u32> length_if_disordered(const TileWork& tile, const Value<u32>& start) {
  Var length = 1U;
  Var is_disordered = false;
  while_ (true) {
    const Value place = min(start + length - 1 + lane_index(), tile.occupancy.count - 1);
    const Value going_on = convert<u32>(countr_zero(ballot(!run_goes_on(tile, place))));
    if_ (lane_index() < going_on) {
      const AnyValue code = tile.code_of(tile.words[place]);
      if_ (code > tile.code_of(tile.words[place + 1])) { is_disordered = true; }
    }
    length += going_on;
    if_ (going_on < warp_size) { break_(); }
  }
  return select(vote_any(is_disordered), length, 0U);
}

// The whole warp sorts a run by comparing each word with all others. Gives the steps that this took, or more than
// their limit if the run is too long.
Value<u32> rank_run(const TileWork& tile, const Value<u32>& start) {
  const Value length = length_if_disordered(tile, start);
  const Value fits = length <= run_rows * warp_size;
  if_ (length != 0 && fits) {
    const Shared<u32> run = tile.words + start;
    Items words;
    Items codes;
    for (u32 row = 0; row < run_rows; ++row) {
      words.emplace_back(run[min(row * warp_size + lane_index(), length - 1U)]);
      codes.push_back(tile.code_of(words.back()));
    }
    std::vector<Var<u32>> ranks(run_rows, Var<u32>{0});
    for (const Value index : range(0U, length, 1, {.unroll = false})) {
      const Value word = run[index];
      const AnyValue code = tile.code_of(word);
      for (u32 row = 0; row < run_rows; ++row) {
        ranks[row] += convert<u32>(code < codes[row] || (code == codes[row] && word < words[row]));
      }
    }
    sync_warp();
    for (u32 row = 0; row < run_rows; ++row) {
      if_ (row * warp_size + lane_index() < length) { run[ranks[row]] = words[row]; }
    }
  }
  return select(fits, length, most_warp_steps + 1);
}

}  // namespace

// Each run is left to the thread in whose window it begins.
Value<bool> order_equal_prefixes(const TileWork& tile) {
  const auto first_of = [&](const Value<u32>& starts) -> Value<u32> {
    return thread_index() * tile.shape.items + convert<u32>(countr_zero(starts));
  };
  Var starts = find_equal_prefixes(tile);
  Var steps = 0U;
  Var hard = 0U;
  while_ (starts != 0) {
    const Value later = starts & (starts - 1);
    if_ (!insert_run(tile, first_of(starts), steps)) { hard |= starts ^ later; }
    starts = later;
  }
  sync_warp();
  Var warp_steps = 0U;
  while_ (warp_steps <= most_warp_steps) {
    const Value lanes = ballot(hard != 0);
    if_ (lanes == 0) { break_(); }
    const Value owner = convert<u32>(countr_zero(lanes));
    warp_steps += rank_run(tile, shuffle(first_of(hard), owner));
    if_ (lane_index() == owner) { hard &= hard - 1; }
  }
  return !sync_block_any(warp_steps > most_warp_steps);
}

}  // namespace ptxx::block::sorting
