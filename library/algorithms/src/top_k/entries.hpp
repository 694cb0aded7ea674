// A key's code with its position. No two entries are equal, and the lowest are the head of a stable sort.
#pragma once

#include <ptxx/collectives/sort/tile_sort.hpp>
#include <ptxx/collectives/tile.hpp>

#include <functional>

namespace ptxx::algorithms {

// The code is the high half, so an entry of two `u32` is ordered as one `u64` is.
template <class Word>
struct alignas(2 * sizeof(Word)) EntryOf {
  Word position;
  Word code;
};

// With words that hold these keys' codes and positions, and one position more.
inline Layout entry_layout(Scalar key, u64 keys) {
  return size_of(key) <= sizeof(u32) && keys < ~u32{0} ? layout_of<EntryOf<u32>>() : layout_of<EntryOf<u64>>();
}

inline Layout word_of(Layout entry) { return entry.members().front().layout; }
inline AnyValue code_of(const AnyValue& entry) { return entry[1]; }
inline AnyValue position_of(const AnyValue& entry) { return entry[0]; }

AnyValue make_entry(Layout entry, const AnyValue& code, const AnyValue& position);

// An entry that is beyond every cut.
inline AnyValue no_entry(Layout entry) { return make_entry(entry, ~u64{0}, ~u64{0}); }

// The entries of a thread's keys in the tile that starts at `first`.
Items entries_of(const Items& keys, const Value<u64>& first, Tile tile, const KeyOrder& order, Layout entry);

Value<bool> entry_precedes(const AnyValue& a, const AnyValue& b);

// How many of these entries precede one.
Value<u32> count_before(const AnyValue& entry, const AnyPointer& entries, const Value<u32>& count);

using EntryVisitor = std::function<void(const AnyValue&)>;

// Some entries, of which a block is to find the lowest.
struct Contest {
  // No entry's code or position lies outside those of these two.
  AnyValue lowest;
  AnyValue highest;
  // These three are words.
  AnyValue count;
  AnyValue wanted;
  AnyValue room;
  // Visits this thread's share of the entries.
  std::function<void(const EntryVisitor&)> for_each;
  // Where other blocks have entries too, turns this thread's consecutive counters into the totals of all blocks.
  std::function<Items(const Items&)> add_other_blocks{};
};

// The counters that a block of this many threads, a power of two, uses in each round of `find_cut`.
constexpr u32 cut_counters(u32 threads) { return threads * (threads <= 256 ? 4 : 2); }

// A bound that at least `wanted` entries, or all, and at most `room` do not exceed. It is a radix selection: each round
// counts the entries that are still in question by the next bits of their codes, or once those agree, of their
// positions. The whole block calls it.
AnyValue find_cut(const Contest& contest);

}  // namespace ptxx::algorithms
