// A block's stable sorts and merges of records in shared memory, under any comparator.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/merge/comparator.hpp>

namespace ptxx::block {

/// Records in shared memory, one array a column, ordered by the first column. The comparator sees only keys that were
/// put there, and whatever it answers, the records are only rearranged.
class MergeTile {
 public:
  /// Takes its memory with `shared`. Each thread handles `items` records; an odd number avoids bank conflicts.
  /// With `Group::warp`, each warp has a tile of its own.
  MergeTile(const std::vector<Layout>& columns, u32 items, const Comparator& less,
            collectives::Group group = collectives::Group::block, Location where = Location::current());

  /// The most records that a block of this shape can merge from `lists` lists. It can sort as many as from two.
  static constexpr u32 capacity(u32 threads, u32 items, u32 lists = 2) { return (threads + 1 - lists / 2) * items; }

  /// Where a column's elements go, from slot 0 on, and where they are afterwards.
  [[nodiscard]] const AnyPointer& column(std::size_t index) const { return columns_.at(index); }

  /// Sorts the first `count` records. It begins and ends with a barrier.
  void sort(const Value<u32>& count) const;
  /// Merges sorted lists, whose number is a power of two. List `i` ends at slot `ends[i]`, where the next begins. Of
  /// equal keys, those of earlier lists come first. It begins and ends with a barrier.
  void merge(std::vector<Value<u32>> ends) const;

 private:
  // Two neighbouring lists, and where in their merger this thread's records begin.
  struct Share {
    Value<u32> begin;
    Value<u32> middle;
    Value<u32> end;
    Value<u32> position;
  };

  void publish(const Value<u32>& count) const;
  void sort_in_thread(const Value<u32>& first, const Value<u32>& count) const;
  [[nodiscard]] Share share_among(const std::vector<Value<u32>>& ends) const;
  [[nodiscard]] Value<u32> start_in_first_list(const Share& share) const;
  void merge_pairs(const Share& share) const;
  void put(const std::vector<Items>& columns, const Value<u32>& first, const Value<u32>& count) const;

  collectives::Group group_;
  u32 items_;
  Comparator less_;
  std::vector<AnyPointer> columns_;
  AnyPointer starts_;
};

}  // namespace ptxx::block
