// Choosing on the device between a kernel that groups indices and the direct one that follows it.
#pragma once

#include "permute/indices.hpp"

namespace ptxx::algorithms {

// How the indices are sampled. It is fixed in the kernel's text.
struct LocalityTest {
  // Whether it matters that many indices, far apart in the input, are equal. Stores to one place wait for each other.
  enum class Crowds : u32 { are_quick, are_slow };

  // Random indices count as local if they are among `cached_elements`.
  LocalityTest(const PartitionTuning& tuning, u64 cached_elements, Crowds speed);

  // A page has 2^page_bits elements.
  u32 page_bits;
  Crowds crowds;
  // How much of the input L2 fetches meanwhile.
  u64 prefetched_bytes;
};

// Ends the grouping kernel if a sample shows that indices close together in time also point close together, so that
// the cache serves them. Every block decides alike, and `grouped` records whether this kernel does the work. `inputs`
// are all the views that either kernel reads in order. If nearly all indices are among a few, and crowds are slow,
// `with_few_places` may do that work instead.
void exit_if_local(const DeviceIndices& indices, std::initializer_list<DeviceView> inputs, LocalityTest test,
                   const Global<u32>& grouped, const std::function<void()>& with_few_places = {});

// Ends the direct kernel if there is a grouping kernel, and that has done the work.
void exit_if_grouped(const std::optional<Global<u32>>& grouped);

}  // namespace ptxx::algorithms
