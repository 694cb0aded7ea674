// How many of the first records of a merger come from each of its sorted runs.
// Whatever the comparator answers, a search ends, and its counts lie within the runs.
#pragma once

#include <ptxx/collectives/merge/comparator.hpp>

#include "sort/columns.hpp"

namespace ptxx::algorithms {

// Consecutive sorted records.
struct SortedRun {
  const Source& source;
  Value<u64> begin;
  Value<u64> size;

  [[nodiscard]] AnyValue key(const Value<u64>& index) const { return source.keys().read(begin + index); }
};

// The share of `a` in the first `rank` records. Each group of `lanes` lanes, a power of two, has one rank and probes
// that many places at once. Whole warps call it.
Value<u64> split_two(const SortedRun& a, const SortedRun& b, const Value<u64>& rank, const Comparator& less, u32 lanes);

// The keys of one lane's sorted run.
struct RunKeys {
  Layout layout;
  Value<u64> begin;
  Value<u64> size;
  std::function<AnyValue(const Value<u64>& position)> read;

  [[nodiscard]] AnyValue key(const Value<u64>& index) const { return read(begin + index); }
};

// The share of this lane's run. Each group of `ways` lanes, a power of two, has one rank and one run a lane, in order.
// Whole warps call it.
Value<u64> split_narrowly(const RunKeys& own, const Value<u64>& rank, const Comparator& less, u32 ways);

// The most records that `split_widely` can search among.
inline constexpr u64 most_split_widely = u64{1} << 31;

// The same in far fewer steps, where all groups of a warp have the same rank and runs, and every lane can read
// them all. Only under a strict weak order do the shares add up to the rank.
Value<u64> split_widely(const RunKeys& own, const Value<u64>& rank, const Comparator& less, u32 ways);

}  // namespace ptxx::algorithms
