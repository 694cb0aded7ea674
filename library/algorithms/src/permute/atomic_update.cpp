#include "permute/atomic_update.hpp"

namespace ptxx::algorithms {
namespace {

// An update that would change nothing ends without a write, which keeps a crowded element from stalling its threads.
void update_by_swapping(const AnyPointer& element, const AnyValue& value, const Combine& op) {
  const auto bits = [&](const AnyValue& number) { return bit_cast(number, *word_for(value.layout())); };
  AnyVar seen = atomic_load(element);
  while_ (true) {
    const AnyValue expected = seen;
    const AnyValue desired = op(expected, value);
    if_ (bits(desired) == bits(expected)) { break_(); }
    seen = atomic_cas(element, expected, desired);
    if_ (bits(seen) == bits(expected)) { break_(); }
  }
}

// In global memory the hardware's f32 sum flushes subnormals. With an addend this large, no flush can change the sum.
void add_atomically(const AnyPointer& element, const AnyValue& value) {
  constexpr f32 safely_normal = 0x1p-100F;
  const bool may_flush = value.layout() == Scalar::f32 && element.space() == Space::global;
  if_ (may_flush ? AnyValue{abs(value) < safely_normal} : AnyValue{false}) {
    update_by_swapping(element, value, ops::plus);
  } else {
    atomic_add(element, value);
  }
}

void update_integer(const AnyPointer& element, const AnyValue& value, Builtin op) {
  switch (op) {
    case Builtin::minimum: atomic_min(element, value); break;
    case Builtin::maximum: atomic_max(element, value); break;
    case Builtin::bit_and: atomic_and(element, value); break;
    case Builtin::bit_or: atomic_or(element, value); break;
    default: atomic_xor(element, value);
  }
}

}  // namespace

Items AtomicUpdate::payloads(const Items& values) const {
  Items converted;
  for (const AnyValue& value : values) { converted.emplace_back(bit_cast(convert(value, element), payload())); }
  return converted;
}

void AtomicUpdate::operator()(const AnyPointer& place, const AnyValue& value) const {
  if (op == Builtin::none) {
    atomic_store(place, value);
  } else if (op == Builtin::plus) {
    add_atomically(place, value);
  } else if (is_float(element.scalar())) {
    update_by_swapping(place, value, op);
  } else {
    update_integer(place, value, op);
  }
}

}  // namespace ptxx::algorithms
