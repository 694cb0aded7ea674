// A block's sort of any number of keys in shared memory, in a time that hardly depends on their width.
#pragma once

#include <ptxx/collectives/sort/extremes.hpp>
#include <ptxx/collectives/sort/key_order.hpp>
#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx::block {

/// Sorts the keys that have been put into `slots()`. It guesses each key's place from its value, and then puts
/// neighbours right; keys too clustered for that get a radix sort. The block is a whole number of warps.
class TileSort {
 public:
  struct Shape {
    /// Slots a thread: an odd number up to 31.
    u32 items = 15;
    /// Whether equal codes keep their order, and `slot_at` can work. Otherwise the order must be by whole keys.
    bool stable = true;
    /// Makes `slots()` hold elements of this size too, if that is more than a key's.
    u32 slot_bytes = 0;
    /// Whether uneven keys are likely, so that it pays to correct the guesses sooner.
    bool expects_skew = false;
    /// Whether `slot_at` is needed. Without it, a stable sort of whole keys of up to 32 bits is quicker.
    bool tells_slots = true;
  };

  /// Takes its memory with `shared`.
  TileSort(const KeyOrder& order, Shape shape);

  [[nodiscard]] u32 capacity() const { return capacity_; }
  /// Where the keys go, as unsigned integers.
  [[nodiscard]] const AnyPointer& slots() const { return slots_; }

  /// Which slots hold keys.
  struct Occupancy {
    /// Bit `row` stands for slot `row * block_size() + thread_index()`.
    Value<u32> present;
    /// No key is in this slot or a later one.
    Value<u32> end;
    /// The number of keys.
    Value<u32> count;
  };
  /// The first `count` slots.
  [[nodiscard]] static Occupancy leading(const Value<u32>& count);

  /// Sorts, and ends with a barrier. Each thread must be able to see its own slots. It gives false, and leaves
  /// nothing of use, only if the sort is not stable and cannot give back some float's bits.
  Value<bool> sort(const Occupancy& occupancy) const;

  /// The bits of the key in this place of the order.
  [[nodiscard]] AnyValue key_at(const Value<u32>& place) const;
  /// The slot that it was in.
  [[nodiscard]] Value<u32> slot_at(const Value<u32>& place) const;

 private:
  KeyOrder order_;
  Shape shape_;
  u32 capacity_;
  // What is sorted is 32-bit words: codes, or if this is not zero, part of a code above so many bits of slot.
  u32 slot_bits_;
  Shared<u32> words_;
  AnyPointer slots_;
  Shared<u32> counters_;
};

}  // namespace ptxx::block
