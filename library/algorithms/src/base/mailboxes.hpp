// How the blocks of one launch pass values and take turns, with nothing to clear beforehand.
#pragma once

#include "base/plan.hpp"

namespace ptxx::algorithms {

// Numbered slots, each of which receives one value. Every 32 bits of the value travel in a word with the tag, so a
// reader needs no fence to know that they have arrived.
class Mailboxes {
 public:
  struct Letter {
    AnyValue value;
    Value<bool> arrived;
  };

  // No word may carry the tag yet.
  Mailboxes(const AnyPointer& words, const Value<u32>& tag, Layout layout)
      : words_(words), tag_(tag), layout_(layout) {}

  static u32 words_for(Layout layout) { return (layout.size() + 3) / 4; }

  [[nodiscard]] Layout layout() const { return layout_; }
  // The slots from this one on.
  [[nodiscard]] Mailboxes from(const Value<u64>& slot) const {
    return {words_ + slot * words_for(layout_), tag_, layout_};
  }

  // Starts to fetch a slot into the cache, so that sending to it later does not wait for memory.
  void warm(const Value<u32>& slot) const { prefetch(words_ + convert<u64>(slot) * words_for(layout_)); }
  void send(const Value<u32>& slot, const AnyValue& value) const;
  // The value means nothing unless it has arrived.
  [[nodiscard]] Letter peek(const Value<u32>& slot) const;
  // The sender must be known to be running.
  [[nodiscard]] AnyValue await(const Value<u32>& slot) const;
  // The combination of the first `count` slots, at least one, in a fixed order. The whole block calls it.
  [[nodiscard]] AnyValue await_and_reduce(const Value<u32>& count, const Combine& op) const;
  // The same, and then takes the tag off those slots.
  [[nodiscard]] AnyValue take_and_reduce(const Value<u32>& count, const Combine& op) const;

 private:
  AnyPointer words_;
  Value<u32> tag_;
  Layout layout_;
};

// A stream's `Workspace` inside a kernel.
struct DeviceWorkspace {
  Global<u32> counters;
  Global<u64> words;
  Value<u32> tag;

  [[nodiscard]] Mailboxes mailboxes(Layout layout) const { return {words, tag, layout}; }
  // The next of `total` tickets, which are numbered in the order in which they are taken. All must be taken, since the
  // last one resets the counter.
  [[nodiscard]] Value<u32> take_ticket(const Value<u32>& total, u32 counter = 0) const {
    return atomic_inc(counters + counter, total - 1);
  }
};

template <>
struct Binding<DeviceWorkspace> {
  using Host = Workspace;

  // What every block needs comes first, where it most likely shares a line of the cache with earlier parameters.
  static void bind(Bound& bound, const Workspace& workspace) {
    bound.arguments.insert(bound.arguments.end(), {workspace.tag, workspace.words, workspace.counters});
  }
  static DeviceWorkspace declare(const Workspace& /*workspace*/) {
    const Value<u32> tag = parameter(Scalar::u32);
    const Global<u64> words = pointer_parameter(Scalar::u64);
    return {pointer_parameter(Scalar::u32), words, tag};
  }
};

// A workspace with one counter and this many mailboxes.
inline Workspace workspace_for(const Plan& plan, Layout layout, u64 mailboxes) {
  return plan.stream().workspace(1, mailboxes * Mailboxes::words_for(layout));
}

}  // namespace ptxx::algorithms
