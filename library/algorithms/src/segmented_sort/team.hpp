// Neighbouring lanes that hold one segment in their registers.
#pragma once

#include <ptxx/collectives/sort/extremes.hpp>
#include <ptxx/dsl.hpp>

namespace ptxx::algorithms {

// A warp is cut into teams of one size, and makes each call as a whole. Items arrive `striped`, and leave `blocked`.
class Team {
 public:
  // The shared memory of a warp's teams.
  static constexpr u32 staged_elements(u32 items) { return warp_size * (items + 1); }

  // `lanes` and `items` are powers of two, and hold the `length`, which is not zero. Only an active team writes.
  Team(const AnyPointer& memory, u32 items, const Value<u32>& lanes, const Value<u32>& length,
       const Value<bool>& is_active);

  [[nodiscard]] Value<u32> length() const { return length_; }
  // The position of this lane's item in the segment.
  [[nodiscard]] Value<u32> striped(u32 row) const { return row * lanes_ + member_; }
  [[nodiscard]] Value<u32> blocked(u32 row) const { return member_ * items_ + row; }

  // Positions past the end repeat the last element.
  [[nodiscard]] Items read(const AnyPointer& segment) const;
  // Keeps what was read for `staged`, until the next `write`.
  void stage(const Items& items) const;
  [[nodiscard]] AnyValue staged(Layout element, const Value<u32>& position) const { return own(element)[position]; }
  void write(const Items& items, const AnyPointer& segment) const;

  // Of the team, given each lane's.
  [[nodiscard]] block::Extremes extremes(const block::Extremes& of_lane) const;
  // Leaves the words in ascending `blocked` order.
  void sort(std::vector<Var<u32>>& words) const;

 private:
  [[nodiscard]] AnyPointer own(Layout element) const;

  AnyPointer memory_;
  u32 items_;
  Value<u32> lanes_;
  Value<u32> member_;
  Value<u32> length_;
  Value<u32> written_;
};

}  // namespace ptxx::algorithms
