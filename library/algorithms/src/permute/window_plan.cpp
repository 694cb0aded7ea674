// The host's side of the windows: their shape, their memory, and the kernel's parameters.
#include <algorithm>
#include <bit>

#include "base/carver.hpp"
#include "permute/windows.hpp"

namespace ptxx::algorithms {
namespace {

void bind_records(Bound& bound, const RecordStore& store) {
  Binding<AnyPointer>::bind(bound, store.keys);
  Binding<std::optional<AnyPointer>>::bind(bound, store.payloads);
}

}  // namespace

std::optional<WindowPlan> WindowPlan::make(Plan& plan, const PartitionTuning& tuning, u64 count, u64 keys,
                                           u32 key_bytes, std::optional<Layout> payload) {
  const u32 window = tuning.window_bytes / std::max<u32>(key_bytes, sizeof(u32));
  const u64 windows = tiles_covering(keys, window);
  if (!may_repay_grouping(tuning, count, keys) || windows > u64{tuning.fan_out} * tuning.fan_out) {
    return std::nullopt;
  }

  const auto bits = static_cast<u32>(std::countr_zero(std::bit_ceil(windows)));
  const bool two_passes = windows > tuning.fan_out;
  const u32 fine_bits = two_passes ? (bits + 1) / 2 : bits;
  const WindowShape shape{.items = tuning.items,
                          .counters = tuning.counters,
                          .window_bits = static_cast<u32>(std::countr_zero(window)),
                          .fine_bits = fine_bits,
                          .coarse_groups = two_passes ? 1U << (bits - fine_bits) : 0,
                          .counted_at_once = std::min<u32>(1U << bits, tuning.window_bytes / sizeof(u32))};

  // Each coarse group begins with a tile of its own.
  const u64 coarse_count = two_passes ? count + u64{shape.coarse_groups} * tuning.threads * tuning.items : 0;
  return carve_if_possible(plan, [&](Carver& carver) {
    const auto records = [&](Scalar key, u64 length) {
      return RecordStore{carver.take(key, length),
                         payload ? std::optional{carver.take(*payload, length)} : std::nullopt};
    };
    return WindowPlan{shape,
                      static_cast<u32>(windows),
                      carver.take<u32>(2 * (windows + 1) + shape.coarse_groups + 1),
                      carver.take<u32>(1),
                      records(Scalar::u16, count),
                      two_passes ? std::optional{records(Scalar::u32, coarse_count)} : std::nullopt};
  });
}

void Binding<DeviceWindows>::bind(Bound& bound, const WindowPlan& plan) {
  Binding<WindowShape>::bind(bound, plan.shape);
  bound.arguments.insert(bound.arguments.end(), {plan.windows, plan.tables});
  bind_records(bound, plan.fine);
  if (plan.coarse) { bind_records(bound, *plan.coarse); }
}

DeviceWindows::Store::Store(const RecordStore& store)
    : keys(Binding<AnyPointer>::declare(store.keys)),
      payloads(Binding<std::optional<AnyPointer>>::declare(store.payloads)) {}

DeviceWindows::DeviceWindows(const WindowPlan& plan)
    : shape_(plan.shape),
      windows_(parameter(Scalar::u32)),
      starts_(pointer_parameter(Scalar::u32)),
      cursors_(starts_ + (windows_ + 1)),
      coarse_cursors_(cursors_ + (windows_ + 1)),
      fine_(plan.fine),
      coarse_(plan.coarse) {}

}  // namespace ptxx::algorithms
