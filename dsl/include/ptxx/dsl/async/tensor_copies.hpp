// Copies of a tensor's boxes, from sm_90, each of which one thread starts. A box in shared memory is dense, and aligned
// to 128 bytes, or to eight rows if it is swizzled. Loads fill what lies outside the tensor, and stores leave it out.
#pragma once

#include <ptxx/dsl/async/bulk.hpp>
#include <ptxx/dsl/kernel.hpp>
#include <ptxx/emit/tensor.hpp>

namespace ptxx {

/// A tensor in global memory, whose element and rank are known only while tracing.
class AnyTensor {
 public:
  /// Adds a parameter to the kernel that is being traced, for which a launch passes a tensor map.
  static AnyTensor parameter(Layout element, u32 rank, bool read_only = false, Location where = Location::current());

  /// The type of its elements.
  [[nodiscard]] Layout element() const { return map_.element; }
  /// How many dimensions it has.
  [[nodiscard]] u32 rank() const { return rank_; }
  /// The map's address, with the tensor's element and hints.
  [[nodiscard]] const detail::Address& map() const { return map_; }

  /// The same tensor, whose copies carry a hint.
  [[nodiscard]] AnyTensor with(Eviction eviction) const {
    AnyTensor hinted = *this;
    hinted.map_.eviction = eviction;
    return hinted;
  }

 private:
  AnyTensor(const detail::Address& map, u32 rank) : map_(map), rank_(rank) {}

  detail::Address map_;
  u32 rank_;
};

/// A kernel's parameter, for which a launch passes a `TensorMap<T, Rank>`.
template <class T, u32 Rank>
class GlobalTensor : public AnyTensor {
  static_assert(Rank >= 1 && Rank <= max_tensor_rank, "ptxx: a tensor has 1 to 5 dimensions");

  friend detail::Parameter<GlobalTensor>;
  explicit GlobalTensor(const AnyTensor& tensor) : AnyTensor(tensor) {}
};

template <class T, u32 Rank>
struct detail::Parameter<GlobalTensor<T, Rank>> {
  using Host = TensorMap<T, Rank>;
  static GlobalTensor<T, Rank> declare(Location where) {
    return GlobalTensor<T, Rank>{AnyTensor::parameter(layout_of<T>(), Rank, std::is_const_v<T>, where)};
  }
};

/// Where a box starts: an integer for each dimension, innermost first, taken as an `i32`. The first is a multiple of
/// 16 bytes. Those of a store are not negative.
using Coordinates = Items;

/// Starts a copy of one box to shared memory. The barrier counts the whole box, what is filled included.
void tensor_load(const AnyPointer& to, const AnyTensor& from, const Coordinates& start, const PhaseBarrier& barrier,
                 Location where = Location::current());

/// A `tensor_load` into each block of the cluster whose rank is a bit of `blocks`. Each one's own barrier counts it.
void tensor_multicast(const AnyPointer& to, const AnyTensor& from, const Coordinates& start,
                      const PhaseBarrier& barrier, const Value<u32>& blocks, Location where = Location::current());

/// Starts a copy of one box from shared memory. It is waited for as a `bulk_store` is.
void tensor_store(const AnyTensor& to, const Coordinates& start, const AnyPointer& from,
                  Location where = Location::current());

/// A `tensor_store` that combines each element atomically with the one in the tensor.
void tensor_reduce(BulkReduction reduction, const AnyTensor& to, const Coordinates& start, const AnyPointer& from,
                   Location where = Location::current());

/// Asks for one box to be brought into L2.
void tensor_prefetch(const AnyTensor& from, const Coordinates& start, Location where = Location::current());

/// Asks for the map itself to be fetched, which shortens the first copy.
void prefetch_map(const AnyTensor& tensor, Location where = Location::current());

/// Where the element of a swizzled box lies that would otherwise be at this pointer. The result is good up to the end
/// of its 16-byte piece.
AnyPointer swizzled(const AnyPointer& pointer, Swizzle swizzle, Location where = Location::current());

template <class T>
Shared<T> swizzled(const Shared<T>& pointer, Swizzle swizzle, Location where = Location::current()) {
  return {swizzled(AnyPointer{pointer}, swizzle, where), where};
}

}  // namespace ptxx
