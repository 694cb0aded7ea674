// CUB's and Thrust's counterparts of the primitives, callable from plain C++.
//
// Each is compiled for the few types that its comment lists, and throws std::invalid_argument for any other, or for
// 2^31 elements or more. Counts and positions are one-element u64 arrays. Inputs are left as they were.
#pragma once

#include "array.hpp"

#include <functional>
#include <string>
#include <vector>

namespace peers {

/// One entry point with its arguments, sized but not yet run.
struct Call {
  std::string name;
  std::size_t scratch_bytes = 0;
  std::function<void(void* scratch, StreamHandle stream)> run;
};

/// The entry points that can do one job. A benchmark is measured against the fastest.
using Peer = std::vector<Call>;

/// A kernel that does nothing.
Peer empty_kernel();
/// The driver's copy, for any type.
Peer copy(Array in, Array out);
/// u8, u32.
Peer fill(Array out, std::uint32_t value);
/// `3 * x + 1`. u8, u32, u64, f32.
Peer transform(Array in, Array out);
/// `a + b`. u32, f32.
Peer transform(Array a, Array b, Array out);
/// `out[i] = i`. u32.
Peer for_each_index(Array out);
/// u32, f32.
Peer adjacent_difference(Array in, Array out);
/// Copies `sizes[i]` (u32) bytes from the address `sources[i]` to the address `destinations[i]` (both u64).
Peer copy_batched(Array sources, Array destinations, Array sizes);

/// u8, u32, u64, f32 or f64 into the same type; u8 or u32 into u64.
Peer sum(Array in, Array out);
/// u32, f32.
Peer maximum(Array in, Array out);
/// u32, f32.
Peer arg_min(Array in, Array position);
/// u32, f32.
Peer arg_max(Array in, Array position);
/// Counts the odd elements. u32.
Peer count_odd(Array in, Array count);
/// Finds the first element equal to `value`. Thrust waits, and gives the position to the host. u32.
Peer find(Array in, std::uint32_t value, std::uint64_t& position);
/// Offsets are u32. u32, u64, f32.
Peer segmented_sum(Array in, Array offsets, Array out);
/// For segments of one length. u32, f32.
Peer segmented_sum(Array in, std::size_t length, Array out);

/// u8, u32, u64, f32, f64.
Peer inclusive_sum(Array in, Array out);
/// u8, u32, u64, f32, f64.
Peer exclusive_sum(Array in, Array out);
/// Keys are u32. u32, f32.
Peer inclusive_sum_by_key(Array keys, Array values, Array out);

/// u8, u32, u64.
Peer select_odd(Array in, Array out, Array count);
/// Flags are u8. u32.
Peer select_flagged(Array in, Array flags, Array out, Array count);
/// The odd elements in order, then the even ones in reverse. u32.
Peer partition_odd(Array in, Array out, Array count);
/// Splits by `x % 3`. `counts` has two elements, for the first two outputs. u32.
Peer partition_three_ways(Array in, Array zeros, Array ones, Array twos, Array counts);
/// u32, u64.
Peer unique(Array in, Array out, Array count);
/// u32 keys and values.
Peer unique_by_key(Array keys, Array values, Array out_keys, Array out_values, Array count);

/// u32 values; lengths are u32 or u64.
Peer run_length_encode(Array in, Array out_values, Array out_lengths, Array count);
/// A scan of the lengths, then a batched copy. u32 values and lengths.
Peer run_length_decode(Array values, Array lengths, Array out);
/// Keys are u32. u32, f32.
Peer sum_by_key(Array keys, Array values, Array out_keys, Array out_values, Array count);

/// The sample is the bin. Counts are u32, here and in the other histograms. u8, u16, u32.
Peer histogram(Array samples, Array counts);
/// u32, f32.
Peer histogram_even(Array samples, double lower, double upper, Array counts);
/// u32, f32.
Peer histogram_range(Array samples, Array edges, Array counts);
/// Four interleaved u8 channels into four histograms of 256 bins, one after another.
Peer histogram_of_four_channels(Array samples, Array counts);

/// Indices are u32, here and in the scatters. u8, u32, u64.
Peer gather(Array source, Array indices, Array out);
/// u8, u32, u64.
Peer scatter(Array values, Array indices, Array out);
/// One atomic addition an element. u32, f32.
Peer scatter_add(Array values, Array indices, Array out);

/// Which bits of a key order it. An `end` of 0 means the key's width.
struct Bits {
  int begin = 0;
  int end = 0;
};

/// u8, u16, u32, u64, f32, f64. Any number of u32 keys.
Peer radix_sort(Array in, Array out, Bits bits = {});
/// u32.
Peer radix_sort_descending(Array in, Array out, Bits bits = {});
/// u16, u32, u64 or f32 keys with u32 values; u32 or u64 keys with u64 values.
Peer radix_sort_pairs(Array keys, Array values, Array out_keys, Array out_values, Bits bits = {});
/// Both of CUB's segmented sorts. Offsets are u32. u32, u64, f32.
Peer segmented_sort(Array in, Array offsets, Array out);
/// The same, stable, with u32 values.
Peer segmented_sort_pairs(Array keys, Array values, Array offsets, Array out_keys, Array out_values);

/// u32, u64, f32.
Peer merge_sort(Array in, Array out);
/// u32 keys and values.
Peer merge_sort_pairs(Array keys, Array values, Array out_keys, Array out_values);
/// u32, u64.
Peer merge(Array a, Array b, Array out);
/// u32 keys and values.
Peer merge_pairs(Array a_keys, Array a_values, Array b_keys, Array b_values, Array out_keys, Array out_values);
/// u32 keys; positions are u32 or u64.
Peer lower_bound(Array sorted, Array queries, Array out);
/// u32 keys; positions are u32 or u64.
Peer upper_bound(Array sorted, Array queries, Array out);

/// The `out_keys.size` largest keys, in no order. u32, u64, f32.
Peer top_k(Array keys, Array out_keys);

}  // namespace peers
