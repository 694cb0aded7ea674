// What a warp's tensor cores hold.
#pragma once

#include "code/lanes.hpp"

#include <optional>
#include <unordered_map>
#include <vector>

namespace ptxx::simulator {

struct MatrixUnit {
  /// A register of a product.
  struct Word {
    std::array<u32, warp_size> lanes;
    LaneMask undefined;
  };

  /// The latest uses of a register that some `wgmma` names.
  struct Use {
    /// The group of the latest `wgmma` that named it, from 1 on, and that instruction.
    u32 group = 0;
    u32 site = 0;
    bool is_sum = false;
    /// The latest other instruction that wrote it, and how many fences had come before that.
    std::optional<u32> writer;
    u32 fences_before_write = 0;
  };

  /// A step names only a few registers, so those of a product are gathered here: the sums, then `a`, then `b`.
  std::vector<Word> staged;
  std::unordered_map<u32, Use> uses;
  /// The sites of the instructions that the warp has run, and the rest of its warpgroup has yet to.
  std::vector<u32> unmatched;
  u32 fences = 0;
  u32 committed_groups = 0;
  u32 finished_groups = 0;
};

}  // namespace ptxx::simulator
