// Scatters into an output that is far larger than the cache, one window of it at a time.
#include "permute/atomic_update.hpp"
#include "permute/grouping.hpp"
#include "permute/locality.hpp"
#include "permute/scatter.hpp"
#include "permute/windows.hpp"

namespace ptxx::algorithms {
namespace {

// Of equal indices any one may win, so a block skips those that it remembers having written.
void scatter_unless_written(const DeviceView& values, const DeviceIndices& indices, const AnyPointer& elements,
                            const AtomicUpdate& update) {
  constexpr u32 table_bits = 12;
  constexpr Tile tile{.rows = 4};
  const Shared<u32> written = shared<u32>(1U << table_bits);
  fill_shared(written, 1U << table_bits, no_key);
  sync_block();
  for_each_tile(indices.size, tile, [&](const Value<u64>& first, const Value<u32>& count) {
    for (u32 item = 0; const AnyValue& key : indices.load_keys(first, tile, count)) {
      const Value<u64> position = first + block::position_in_tile(tile, item++);
      const Shared<u32> entry = written + hash_index(key, table_bits);
      const Value remembered = atomic_load(entry);
      if_ (key != no_key && key != remembered) {
        atomic_store(entry, key);
        update(elements + key, update.payloads({values.read(position)}).front());
      }
    }
  });
}

// Each window is assembled in shared memory, and then the elements that anything reached go out in order.
void scatter_by_windows(const DeviceView& values, const DeviceView& indices, const DeviceView& out,
                        const DeviceWindows& windows, Global<u32> grouped, BadIndexError error, Builtin op,
                        LocalityTest test) {
  const DeviceIndices checked = scatter_indices(values, indices, out.size(), error);
  const AtomicUpdate update{op, out.element()};
  const AnyPointer elements = out.pointer()->as(update.payload());
  const std::function<void()> skip_repeats = [&] { scatter_unless_written(values, checked, elements, update); };
  exit_if_local(checked, {indices, values}, test, grouped, op == Builtin::none ? skip_repeats : nullptr);
  windows.partition({checked.size, std::bind_front(&DeviceIndices::load_keys, &checked),
                     [&](const Value<u64>& first, Tile tile, const Value<u32>& count) {
                       return update.payloads(values.load(first, tile, count));
                     }});

  const SharedScope scope;
  const u32 size = windows.window_size();
  const AnyPointer window = shared(update.payload(), size);
  const Shared<u8> reached = shared<u8>(size);
  const auto reset = [&](const Value<u32>& place) {
    reached[place] = 0;
    if (op != Builtin::none) { window[place] = Combine{op}.nothing(update.payload()).value; }
  };
  const auto take = [&](const Value<u32>& place, const AnyValue& payload) {
    update(window + place, payload);
    reached[place] = 1;
  };
  const auto finish = [&](const Value<u32>& first_key) {
    const AnyPointer own = elements + first_key;
    for (const Value place : range(thread_index(), size, block_size())) {
      const AnyValue value = window[place];
      if_ (reached[place] != 0) { update(own + place, value); }
      reset(place);
    }
  };
  for (const Value place : range(thread_index(), size, block_size())) { reset(place); }
  // A window that two blocks share is written in parts of sectors, which is slow, so only crowded ones are split.
  windows.visit(2 * size, {take, finish});
}

}  // namespace

std::optional<Span<u32>> plan_scatter_by_windows(Plan& plan, const ScatterCall& call, Builtin op) {
  const u32 element_bytes = call.out.element.size();
  const PartitionTuning tuning = partition_tuning(plan.device(), element_bytes);
  if (call.out.size * element_bytes <= tuning.cached_bytes) { return std::nullopt; }
  const std::optional<WindowPlan> windows = WindowPlan::make(
      plan, tuning, call.indices.size, call.out.size, element_bytes, AtomicUpdate{op, call.out.element}.payload());
  if (!windows) { return std::nullopt; }
  // Scattered stores are slow even in the cache, so only indices within half of it count as local.
  const LocalityTest test{tuning, tuning.cached_bytes / element_bytes / 2, LocalityTest::Crowds::are_slow};
  launch_grouping(plan, "scatter_by_windows", tuning, call.indices.size, scatter_by_windows, call.values, call.indices,
                  call.out, *windows, windows->spare, call.error, op, test);
  return windows->spare;
}

}  // namespace ptxx::algorithms
