#include <ptxx/collectives/scan.hpp>
#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/dsl.hpp>

#include <utility>

namespace ptxx::block {
namespace {

constexpr u32 vector_words = 4;

u32 counting_threads() { return declared_block_size("a block's sort"); }

// An odd number of vectors a thread keeps the banks apart.
u32 words_per_thread(u32 count) {
  const u32 vectors = (count + vector_words * counting_threads() - 1) / (vector_words * counting_threads());
  return (vectors | 1U) * vector_words;
}

// The stable layout has a counter for each warp and one that stays at the digit's end. It is odd to spread the banks.
u32 counters_per_digit(DigitCounters::Shape shape) {
  const u32 warps = (counting_threads() + warp_size - 1) / warp_size;
  return shape.copies != 0 ? shape.copies : (warps + 1) | 1U;
}

// The lanes whose digit equals this lane's. `match_any` takes a step for each different value, which is slower.
Value<u32> lanes_with_digit(const Value<u32>& digit, u32 digits, const Value<u32>& lanes, const Value<u32>& minus_one) {
  // As a variable, it takes each vote before the next is made. Only then does ptxas test the bits all at once.
  Var peers = lanes;
  for (u32 bit = 1; bit < digits; bit *= 2) {
    // Testing seven bits at once takes every predicate, and ptxas refuses some kernels that do so within a tile sort's
    // loops. Only that sort has more than 256 digits, and a bit that is tested by its sign breaks the run.
    const bool by_sign = digits > 256 && bit == 8;
    const Value<bool> is_set =
        by_sign ? Value<bool>{(bit_cast<i32>(digit << 28) >> 31) != 0} : Value<bool>{(digit & bit) != 0};
    const Value votes = ballot(is_set, lanes);
    // This is `~votes`, on the multiplier, since the logic unit is what limits a stable sort.
    peers &= select(is_set, votes, votes * minus_one + minus_one);
  }
  return peers;
}

}  // namespace

u32 Counters::words_for(u32 count) {
  const u32 share = words_per_thread(count);
  return (count + share - 1) / share * share;
}

void Counters::clear() const {
  const u32 words = words_for(count_);
  const Value first = thread_index() * vector_words;
  for (u32 row = 0; row < words; row += vector_words * counting_threads()) {
    const bool is_whole = row + vector_words * counting_threads() <= words;
    if_ (is_whole || first < words - row) { store(memory_ + first + row, Items(vector_words, 0U)); }
  }
}

Counters::Scanned Counters::scan() const {
  const u32 share = words_per_thread(count_);
  const Value first = thread_index() * share;
  const Value has_share = first < count_;
  Var sum = 0U;
  Var largest = 0U;
  if_ (has_share) {
    for (const AnyValue& counter : load(memory_ + first, share)) {
      sum += counter;
      largest = max(largest, counter);
    }
  }
  const auto sums = block::scan(sum, ops::plus);
  // Loading again is cheaper than the registers, since the caller's items are live.
  if_ (has_share) {
    AnyValue running = sums.exclusive;
    for (u32 offset = 0; offset < share; offset += vector_words) {
      Items vector = load(memory_ + first + offset, vector_words);
      for (AnyValue& counter : vector) { counter = std::exchange(running, running + counter); }
      store(memory_ + first + offset, vector);
    }
  }
  return {sums.total, largest};
}

u32 DigitCounters::words_for(Shape shape) { return Counters::words_for(shape.digits * counters_per_digit(shape)); }

DigitCounters::DigitCounters(const Shared<u32>& memory, Shape shape)
    : shape_(shape),
      stride_(counters_per_digit(shape)),
      memory_(memory),
      own_(memory + (shape.copies != 0 ? Value<u32>{thread_index() % shape.copies} : Value<u32>{warp_index()})),
      counters_(memory, shape.digits * stride_),
      minus_one_(shape.copies == 0 ? disguised(~0U) : Value<u32>{~0U}) {}

void DigitCounters::count(const Value<u32>& digit) const { atomic_add(own_ + digit * stride_, 1U); }

void DigitCounters::scan() const {
  sync_block();
  counters_.scan();
  sync_block();
}

Value<u32> DigitCounters::place(const Value<u32>& digit) const {
  const Shared<u32> counter = own_ + digit * stride_;
  if (shape_.copies != 0) { return atomic_add(counter, 1U); }
  const Value lanes = ~(all_lanes << warp::lane_count());
  const Value peers = lanes_with_digit(digit, shape_.digits, lanes, minus_one_);
  const Value place = *counter + convert<u32>(popcount(peers & lanes_below()));
  sync_warp(lanes);
  if_ ((peers >> lane_index()) == 1) { *counter = place + 1; }
  sync_warp(lanes);
  return place;
}

Value<u32> DigitCounters::first_place(const Value<u32>& digit) const { return memory_[digit * stride_]; }

Value<u32> DigitCounters::end_of(const Value<u32>& digit) const { return memory_[digit * stride_ + (stride_ - 1)]; }

Value<u32> DigitCounters::begin_of(const Value<u32>& digit) const {
  return select(digit == 0, 0U, [&] { return end_of(digit - 1); });
}

Value<u32> disguised(const Value<u32>& value) {
  // A vote is never merged with another, so no two disguises are alike.
  return value + ballot((lanes_below() >> 31) != 0, ~(all_lanes << warp::lane_count()));
}

Value<u32> striped_position(const Value<u32>& rows, const Value<u32>& row) {
  return warp_index() * warp_size * rows + lane_index() + row * warp::lane_count();
}

}  // namespace ptxx::block
