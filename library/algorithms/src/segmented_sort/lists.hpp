// The work that one step of a segmented sort leaves on the device for later ones.
// Only overlapping segments can fill a list, and what does not fit is then dropped.
#pragma once

#include <ptxx/algorithms/segmented_sort/tuning.hpp>

#include "segmented_sort/homes.hpp"
#include "sort/job.hpp"

namespace ptxx::algorithms {

// Consecutive records, which belong in the same stretch of the output.
struct Piece {
  Value<u64> begin;
  Value<u64> count;
  Value<u32> home;
};

// A piece that no block can hold. Its digit is `(code - base) >> shift`.
struct LongPiece {
  Piece piece;
  Value<u64> base;
  Value<u32> shift;
};

inline constexpr std::size_t size_classes = SegmentedSortTuning{}.whole.size();
// The class whose blocks the parts of a split piece should fill.
inline constexpr std::size_t usual_class = 2;

struct ListMemory {
  Span<u64> counters;
  std::array<Span<u64>, size_classes> pieces;
  // The levels take turns at the two halves of each of these.
  Span<u64> long_pieces;
  Span<u32> chunk_owners;
  u32 chunk_size = 0;
  // The longest piece of each class.
  std::array<u32, size_classes> limits{};
};

class WorkLists {
 public:
  static constexpr u32 piece_words = 2;
  static constexpr u32 long_piece_words = 8;
  // Each level takes at least one bit off the shift, or takes the square root of the blocks that a piece would fill.
  static constexpr u32 most_levels = 72;
  enum class Counter : u8 { pieces, chunks, counted_chunks, moved_chunks };
  static constexpr u32 counters_per_level = 4;
  static constexpr u32 counter_words = size_classes + most_levels * counters_per_level;

  explicit WorkLists(const ListMemory& memory);

  [[nodiscard]] Value<u32> longest_usual() const { return limits_[usual_class]; }
  [[nodiscard]] Value<u32> chunk_size() const { return chunk_size_; }
  // One block calls it, unless the host has cleared them.
  void clear_counters() const;
  [[nodiscard]] Global<u64> counter(const Value<u32>& level, Counter which) const;

  // One thread lists a piece by its length: for one block, or to be split at this level.
  void add(const LongPiece& piece, const Value<u32>& level) const;
  // For a piece that a block can hold. One that is sorted already only has to be copied.
  void add_whole(const Piece& piece, bool is_sorted) const;

  struct WholePiece {
    Piece piece;
    Value<bool> is_sorted;
  };
  [[nodiscard]] Value<u64> whole_count(std::size_t size_class) const;
  [[nodiscard]] WholePiece whole_piece(std::size_t size_class, const Value<u64>& index) const;

  // Whether a level has long pieces, and all of them fitted.
  [[nodiscard]] Value<bool> is_ready(const Value<u32>& level) const;
  struct Entry {
    LongPiece listed;
    Value<u32> index;
    Value<u32> first_chunk;
    // The lowest and the highest `u64` code that has been counted.
    Global<u64> extremes;
  };
  [[nodiscard]] Entry long_piece(const Value<u32>& level, const Value<u32>& index) const;
  [[nodiscard]] Entry owner_of(const Value<u32>& level, const Value<u32>& chunk) const;

 private:
  template <class T>
  struct Array {
    explicit Array(const Span<T>& memory) : data(Binding<Global<T>>::declare(memory)), size(parameter(Scalar::u64)) {}

    [[nodiscard]] Global<T> half(const Value<u32>& level) const { return data + level % 2 * (size / 2); }

    Global<T> data;
    Value<u64> size;
  };

  void add_long(const LongPiece& listed, const Value<u32>& level) const;
  [[nodiscard]] Value<bool> has_room(const Value<u64>& pieces, const Value<u64>& chunks) const;

  Global<u64> counters_;
  std::vector<Array<u64>> pieces_;
  Array<u64> long_pieces_;
  Array<u32> chunk_owners_;
  Value<u32> chunk_size_;
  Items limits_;
};

template <>
struct Binding<WorkLists> {
  using Host = ListMemory;

  static void bind(Bound& bound, const ListMemory& memory);
  static WorkLists declare(const ListMemory& memory) { return WorkLists{memory}; }
};

}  // namespace ptxx::algorithms
