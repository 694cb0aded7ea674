// More counterparts of the selections and of the calls on runs. peers.hpp has the conventions.
#pragma once

#include "peers.hpp"

namespace peers {

/// A struct of twelve bytes, which an array of u32 holds as three elements.
struct Triple {
  std::uint32_t key;
  std::uint32_t second;
  std::uint32_t third;
};

/// `partition_odd`, and then a reversal of the even elements, so that both parts keep their order. u32.
Peer stable_partition_odd(Array in, Array out, Array count);
/// The flagged elements in order, then the others in reverse. Flags are u8. u32.
Peer partition_flagged(Array in, Array flags, Array out, Array count);
/// The `Triple`s whose key is odd.
Peer select_odd_triples(Array in, Array out, Array count);
/// `Triple`s by their keys.
Peer merge_sort_triples(Array in, Array out);
/// The runs of two or more. u32 elements, offsets and lengths.
Peer repeated_runs(Array in, Array out_offsets, Array out_lengths, Array count);

}  // namespace peers
