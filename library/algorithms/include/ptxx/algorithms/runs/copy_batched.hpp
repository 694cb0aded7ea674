// Copying many ranges, of any lengths, in one call. No range's destination may overlap another, or any source.
#pragma once

#include <ptxx/algorithms/select/counted.hpp>

namespace ptxx {
namespace algorithms {

void copy_batched(OnStream stream, const View& in, const View& in_offsets, const View& out_offsets, const View& lengths,
                  const View& out);
void copy_batched(OnStream stream, const View& sources, const View& destinations, const View& bytes);

}  // namespace algorithms

/// What `copy_batched` reads addresses from: pointers to device memory, or the same as `u64`.
template <class R>
concept AddressRange = InputRange<R> && (std::is_pointer_v<RangeValue<R>> || std::same_as<RangeValue<R>, u64>);

/// For each `i`, copies `lengths[i]` elements from `in` at `in_offsets[i]` to `out` at `out_offsets[i]`. A range that
/// reaches outside either is skipped and is a data error.
template <algorithms::MemoryRange In, IntegerRange InOffsets, IntegerRange OutOffsets, IntegerRange Lengths,
          algorithms::MemoryRange Out>
  requires OutputRange<Out>
void copy_batched(OnStream stream, const In& in, const InOffsets& in_offsets, const OutOffsets& out_offsets,
                  const Lengths& lengths, const Out& out) {
  using namespace algorithms;
  static_assert(std::same_as<RangeValue<In>, RangeValue<Out>>, "ptxx: copy_batched does not convert its elements");
  algorithms::copy_batched(stream, view_of(in), view_of(in_offsets), view_of(out_offsets), view_of(lengths),
                           view_of(out));
}

/// For each `i`, copies `bytes[i]` bytes from the address `sources[i]` to the address `destinations[i]`. The ranges
/// may lie in any allocations, so nothing can check their bounds.
template <AddressRange Sources, AddressRange Destinations, IntegerRange Bytes>
void copy_batched(OnStream stream, const Sources& sources, const Destinations& destinations, const Bytes& bytes) {
  using namespace algorithms;
  algorithms::copy_batched(stream, view_of(sources), view_of(destinations), view_of(bytes));
}

}  // namespace ptxx
