// How a block with too much to do gets help from others in the same launch.
#pragma once

#include "base/mailboxes.hpp"

namespace ptxx::algorithms {

// A block posts pieces of work in numbered slots, and whoever claims a slot first does its piece. The grid ends in
// helpers, each of which watches some slots until the last blocks have all signed off. Blocks may start in any order,
// so helpers wait only for a while, and the block that posted a piece does it unless another has.
class PieceBoard {
 public:
  struct Piece {
    Value<u64> segment;
    Value<u32> number;
  };

  struct Slots {
    Value<u32> first;
    Value<u32> count;
  };

  struct Memory {
    Workspace workspace;
    u32 slots;
    u32 helpers;
    // The last blocks, which helpers wait for: at least the helpers, and at most the grid.
    u32 watched;
  };

  // With room for a result of this layout in each slot.
  static Workspace borrow(const Plan& plan, Layout result, u32 slots);

  PieceBoard(const DeviceWorkspace& workspace, const Value<u32>& slots, const Value<u32>& helpers,
             const Value<u32>& watched)
      : workspace_(workspace), slots_(slots), helpers_(helpers), watched_(watched) {}

  // Every block calls `reserve` and then `work_off`, once each and with all its threads.
  // Gives the block so many slots, or none if there is no room.
  [[nodiscard]] Slots reserve(const Value<u32>& count) const;
  // Returns once each of the block's slots is claimed. `work` may wait for the result of an earlier one of them.
  void work_off(const Slots& own, const std::function<void(const Value<u32>& slot, const Piece&)>& work) const;

  // One thread posts to each slot that the block has reserved.
  void post(const Value<u32>& slot, const Piece& piece) const;
  [[nodiscard]] Mailboxes results(Layout layout) const;

 private:
  [[nodiscard]] Mailboxes claims() const { return workspace_.mailboxes(Scalar::u32); }
  [[nodiscard]] Mailboxes pieces() const;
  [[nodiscard]] Global<u64> reserved() const;
  [[nodiscard]] Value<u32> add_to_reserved(const Value<u32>& count) const;
  void sign_off() const;
  [[nodiscard]] Value<bool> gets_posted(const Value<u32>& slot) const;
  [[nodiscard]] Value<u32> first_unclaimed(const Value<u32>& from, const Value<u32>& end) const;
  [[nodiscard]] Value<bool> claim(const Value<u32>& slot) const;

  DeviceWorkspace workspace_;
  Value<u32> slots_;
  Value<u32> helpers_;
  Value<u32> watched_;
};

template <>
struct Binding<PieceBoard> {
  using Host = PieceBoard::Memory;

  static void bind(Bound& bound, const Host& memory) {
    Binding<DeviceWorkspace>::bind(bound, memory.workspace);
    bound.arguments.insert(bound.arguments.end(), {memory.slots, memory.helpers, memory.watched});
  }
  static PieceBoard declare(const Host& memory) {
    return {Binding<DeviceWorkspace>::declare(memory.workspace), parameter(Scalar::u32), parameter(Scalar::u32),
            parameter(Scalar::u32)};
  }
};

}  // namespace ptxx::algorithms
