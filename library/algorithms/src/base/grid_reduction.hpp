// Combining one value from each block, within one launch.
#pragma once

#include "base/mailboxes.hpp"

namespace ptxx::algorithms {

// Every block sends its value, and the last one to start gathers them: it alone knows that all the others are running.
// It leaves its memory zero, so a graph has nothing to clear.
class GridReduction {
 public:
  // The counters that it needs of a workspace.
  static u64 counters_for(Layout layout, u64 blocks);
  // Those of a workspace of its own, or none for one block.
  static std::optional<Span<u32>> counters(const Plan& plan, Layout layout, u64 blocks);
  // The mailboxes among those counters, of which the first gives tickets. Whoever reads one must clear it.
  static Mailboxes mailboxes_among(const Global<u32>& counters, Layout layout);

  // The whole grid makes one, before its other work.
  GridReduction(const std::optional<Global<u32>>& counters, Layout layout);

  // Combines thread 0's values of the first `senders` blocks, at least one, in a fixed order. The whole grid calls it,
  // and only one thread returns.
  [[nodiscard]] AnyValue finish(const AnyValue& value, const Value<u32>& senders, const Combine& op) const;

 private:
  std::optional<Mailboxes> values_;
  Var<u32> ticket_ = 0;
};

}  // namespace ptxx::algorithms
