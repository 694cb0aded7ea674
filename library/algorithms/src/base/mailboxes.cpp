#include "base/mailboxes.hpp"

#include <ptxx/collectives/reduce.hpp>

namespace ptxx::algorithms {
namespace {

// The value in a struct that pads it to whole words.
Layout envelope_for(Layout layout) {
  const Layout::Member content{0, layout};
  return Layout::structure(Mailboxes::words_for(layout) * 4, std::max(layout.alignment(), 4U), {&content, 1});
}

Layout payload_for(Layout layout) { return Layout::array(Scalar::u32, Mailboxes::words_for(layout)); }

// In shared memory, compute-sanitizer's racecheck reports a relaxed load beside a store, but no read-modify-write.
void post(const AnyPointer& word, const AnyValue& bits) {
  word.space() == Space::shared ? static_cast<void>(atomic_exchange(word, bits)) : atomic_store(word, bits);
}

AnyValue collect(const AnyPointer& word) {
  return word.space() == Space::shared ? atomic_cas(word, u64{0}, u64{0}) : atomic_load(word);
}

}  // namespace

void Mailboxes::send(const Value<u32>& slot, const AnyValue& value) const {
  const AnyValue payload = bit_cast(aggregate_of(envelope_for(layout_), {&value, 1}), payload_for(layout_));
  const AnyPointer words = words_ + convert<u64>(slot) * words_for(layout_);
  for (u32 index = 0; index < words_for(layout_); ++index) {
    const AnyValue halves = aggregate_of(Layout::array(Scalar::u32, 2), Items{payload[index], tag_});
    post(words + index, bit_cast<u64>(halves));
  }
}

Mailboxes::Letter Mailboxes::peek(const Value<u32>& slot) const {
  const AnyPointer words = words_ + convert<u64>(slot) * words_for(layout_);
  Items payload;
  AnyValue arrived = true;
  for (u32 index = 0; index < words_for(layout_); ++index) {
    const Value halves = bit_cast<std::array<u32, 2>>(collect(words + index));
    payload.emplace_back(halves[0]);
    arrived = arrived && halves[1] == tag_;
  }
  const AnyValue envelope = bit_cast(aggregate_of(payload_for(layout_), payload), envelope_for(layout_));
  return {envelope[0], arrived};
}

AnyValue Mailboxes::await(const Value<u32>& slot) const {
  AnyVar value = zero_of(layout_);
  while_ (true) {
    const Letter letter = peek(slot);
    value = letter.value;
    if_ (letter.arrived) { break_(); }
  }
  return value;
}

AnyValue Mailboxes::await_and_reduce(const Value<u32>& count, const Combine& op) const {
  const u32 threads = declared_block_size("await_and_reduce");
  const Value share = (count + (threads - 1)) / threads;
  const Value begin = thread_index() * share;
  AnyVar own = zero_of(layout_);
  if_ (begin < count) { own = await(begin); }
  for (const Value slot : range(begin + 1, min(begin + share, count), 1, {.unroll = false})) {
    const AnyValue next = await(slot);
    own = op(own, next);
  }
  if (!is_monoid(op.builtin())) { return block::reduce_first((count + share - 1) / share, own, op); }
  return block::reduce(op.only_if(begin < count, own).value, op);
}

AnyValue Mailboxes::take_and_reduce(const Value<u32>& count, const Combine& op) const {
  const AnyValue total = await_and_reduce(count, op);
  sync_block();
  for (const Value word : range(thread_index(), count * words_for(layout_), block_size(), {.unroll = false})) {
    post(words_ + word, u64{0});
  }
  return total;
}

}  // namespace ptxx::algorithms
