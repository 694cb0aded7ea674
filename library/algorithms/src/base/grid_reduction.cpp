#include "base/grid_reduction.hpp"

namespace ptxx::algorithms {
namespace {

// The tickets' counter comes first, in a sector of its own.
constexpr u32 counters_before_values = 8;

}  // namespace

u64 GridReduction::counters_for(Layout layout, u64 blocks) {
  return counters_before_values + blocks * Mailboxes::words_for(layout) * (sizeof(u64) / sizeof(u32));
}

std::optional<Span<u32>> GridReduction::counters(const Plan& plan, Layout layout, u64 blocks) {
  if (blocks == 1) { return std::nullopt; }
  return plan.stream().workspace(counters_for(layout, blocks), 0).counters;
}

Mailboxes GridReduction::mailboxes_among(const Global<u32>& counters, Layout layout) {
  return {(counters + counters_before_values).as<u64>(), 1, layout};
}

GridReduction::GridReduction(const std::optional<Global<u32>>& counters, Layout layout) {
  if (!counters) { return; }
  values_.emplace(mailboxes_among(*counters, layout));
  // Not thread 0, whose value would then wait for the ticket.
  if_ (thread_index() == block_size() - 1) {
    values_->warm(block_index(Axis::x));
    ticket_ = atomic_inc(*counters, grid_size(Axis::x) - 1);
  }
}

AnyValue GridReduction::finish(const AnyValue& value, const Value<u32>& senders, const Combine& op) const {
  AnyValue total = value;
  if (values_) {
    if_ (thread_index() == 0 && block_index(Axis::x) < senders) { values_->send(block_index(Axis::x), value); }
    if_ (!sync_block_any(ticket_ == grid_size(Axis::x) - 1)) { exit_(); }
    total = values_->take_and_reduce(senders, op);
  }
  if_ (thread_index() != 0) { exit_(); }
  return total;
}

}  // namespace ptxx::algorithms
