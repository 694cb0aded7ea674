// The skeleton of every scan: tiles are summed up independently, and each then learns all that came before it.
// Totals combine in an order that depends only on the tiles' numbers, so floating-point results are reproducible.
#pragma once

#include "base/mailboxes.hpp"

namespace ptxx::algorithms {

enum class ChainStrategy : u8 {
  // All blocks are resident, one for each tile, and each combines the totals before its own.
  wave,
  // One block turns totals into prefixes. Each of the others sums up its next tile while its last waits for a prefix.
  pipeline,
};

// What the first look at a tile gives.
struct TileSummary {
  AnyValue total;
  // All that the second step needs of the first. It stays in registers.
  Items kept;
};

// What a scan does with each tile. The whole block calls both steps, and returns from them.
struct ChainSteps {
  Combine op;
  // The type of a total.
  Layout layout;
  // What comes before the first tile.
  Partial initial;
  std::function<TileSummary(const Value<u32>& tile)> summarise;
  // When it runs, this tile and all earlier ones have been summarised.
  std::function<void(const Value<u32>& tile, const Items& kept, const Partial& before)> finish;
};

// For steps that use spare mailboxes. In a graph, the blocks of a wave keep the tag themselves.
DeviceWorkspace with_own_tag(ChainStrategy strategy, const DeviceWorkspace& workspace);

// The body of a kernel that `launch_chain` launches. The block is whole warps, and there may be no tiles.
void chain_tiles(ChainStrategy strategy, const DeviceWorkspace& workspace, const Value<u32>& tiles,
                 const ChainSteps& steps);

struct ChainShape {
  // The most tiles that there can be.
  u64 tiles;
  Layout total;
  u32 wave_tiles_per_multiprocessor;
  // Mailboxes that the steps use, beyond the chain's own. A lone tile gets none.
  u64 spare_mailboxes = 0;
};

// Chooses the strategy and the grid. `add_step` adds the launch of the kernel, which passes its arguments on to
// `chain_tiles`. There is at least one block.
void launch_chain(Plan& plan, const ChainShape& shape,
                  const std::function<Step&(ChainStrategy, const Workspace&)>& add_step);

}  // namespace ptxx::algorithms
