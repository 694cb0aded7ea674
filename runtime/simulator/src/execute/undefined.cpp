// The slow way to apply an operation, which follows undefined bits into its result.
#include "execute/float_environment.hpp"
#include "execute/handlers.hpp"
#include "execute/state.hpp"

namespace ptxx::simulator {
namespace {

using Rows = std::array<Row, 2>;

/// Rearranges the undefined bits just as the operation rearranges the values.
Values moved_bits(const Registers& registers, const Step& step, LaneMask lanes) {
  std::array<Rows, max_sources> shadows{};
  std::array<const void*, max_sources> sources{};
  LaneMask uncontrolled = 0;
  for (u32 index = 0; index < step.operation.arity; ++index) {
    const Slot slot = step.sources[index];
    if ((step.operation.moved_sources >> index & 1U) == 0) {
      sources[index] = registers.data(slot);
      uncontrolled |= registers.doubt(slot).undefined;
      continue;
    }
    void* shadow = shadows[index].data();
    sources[index] = shadow;
    for (const u32 lane : EachLane{lanes & registers.doubt(slot).undefined}) {
      const u64 bits = registers.undefined_bits(slot, lane);
      if (slot.wide) {
        static_cast<u64*>(shadow)[lane] = bits;
      } else {
        static_cast<u32*>(shadow)[lane] = static_cast<u32>(bits);
      }
    }
  }
  Rows rows;
  void* result = rows.data();
  step.operation.apply(result, sources.data());
  Values bits{};
  for (const u32 lane : EachLane{lanes}) {
    bits[lane] = step.results[0].wide ? static_cast<u64*>(result)[lane] : static_cast<u32*>(result)[lane];
    if (has_lane(uncontrolled, lane)) { bits[lane] = ~u64{0}; }
  }
  return bits;
}

Values bitwise_bits(const Registers& registers, const Step& step, LaneMask lanes) {
  // A defined 0 decides an `and`, and a defined 1 decides an `or`.
  const Spread spread = step.operation.spread;
  Values bits{};
  for (const u32 lane : EachLane{lanes}) {
    u64 decided = 0;
    for (u32 index = 0; index < step.operation.arity; ++index) {
      const u64 undefined = registers.undefined_bits(step.sources[index], lane);
      const u64 value = registers.get(step.sources[index], lane);
      bits[lane] |= undefined;
      if (spread != Spread::bitwise) { decided |= ~undefined & (spread == Spread::bitwise_or ? value : ~value); }
    }
    bits[lane] &= ~decided & low_bits(step.operation.result_bits);
  }
  return bits;
}

}  // namespace

void compute_carefully(Context& context) {
  Registers& registers = context.warp.registers;
  const Step& step = *context.step;
  const Slot result = step.results[0];
  std::array<const void*, max_sources> sources{};
  LaneMask undefined = 0;
  LaneMask computed = 0;
  for (u32 index = 0; index < step.operation.arity; ++index) {
    const Doubt& doubt = registers.doubt(step.sources[index]);
    sources[index] = registers.data(step.sources[index]);
    undefined |= doubt.undefined & context.lanes;
    computed |= doubt.undefined & doubt.computed;
  }

  Rows rows;
  if (step.rounding == Rounding::nearest) {
    step.operation.apply(rows.data(), sources.data());
  } else {
    const RoundingMode mode{step.rounding};
    step.operation.apply(rows.data(), sources.data());
  }

  if (step.operation.spread == Spread::everywhere) {
    registers.taint(result, undefined);
  } else {
    const Values bits = step.operation.spread == Spread::moved ? moved_bits(registers, step, undefined)
                                                               : bitwise_bits(registers, step, undefined);
    for (const u32 lane : EachLane{undefined}) {
      registers.set_undefined_bits(result, lane, bits[lane], has_lane(computed, lane));
    }
  }
  registers.define(result, context.lanes & ~undefined);
  registers.blend(result, context.lanes, rows.data());
}

}  // namespace ptxx::simulator
