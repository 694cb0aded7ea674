// Scatters whose every update is one atomic operation.
#include "permute/scatter.hpp"
#include "permute/windows.hpp"
#include "segmented/headed_tile.hpp"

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

// How values reach the elements of the output, or of a window of it.
struct AtomicUpdate {
  Builtin op;
  Layout element;

  // What travels: a value to combine, or the bits of one to store.
  [[nodiscard]] Layout payload() const { return op == Builtin::none ? *word_for(element) : element; }

  [[nodiscard]] Items payloads(const Items& values) const {
    Items converted;
    for (const AnyValue& value : values) { converted.emplace_back(bit_cast(convert(value, element), payload())); }
    return converted;
  }

  void operator()(const AnyPointer& place, const AnyValue& value) const {
    if (op == Builtin::none) {
      atomic_store(place, value);
    } else if (op == Builtin::plus) {
      add_atomically(place, value);
    } else if (is_float(element.scalar())) {
      update_by_swapping(place, value, op);
    } else {
      update_integer(place, value);
    }
  }

  void update_integer(const AnyPointer& place, const AnyValue& value) const {
    switch (op) {
      case Builtin::minimum: atomic_min(place, value); break;
      case Builtin::maximum: atomic_max(place, value); break;
      case Builtin::bit_and: atomic_and(place, value); break;
      case Builtin::bit_or: atomic_or(place, value); break;
      default: atomic_xor(place, value);
    }
  }
};

struct Update {
  IndexedPlace index;
  AnyValue value;
};

// Atomic operations on one element wait for each other. Where a warp's lanes form long runs of equal indices, the last
// lane of each run takes over its values.
Update merge_with_neighbours(const Update& own, Builtin op) {
  if (op == Builtin::none) { return own; }
  constexpr u32 most_runs = warp_size / 2;
  const Value<u64> place = select(own.index.good, own.index.place, ~u64{0});
  const Value heads = ballot(place != shuffle_up(place, 1));
  AnyVar value = own.value;
  Var updates = own.index.good;
  if_ (popcount(heads) < most_runs) {
    value = scan_lanes_from_heads(own.value, heads, op);
    updates = updates && (funnel_shift_right(heads, 1U, 1U) >> lane_index() & 1) != 0;
  }
  return {{own.index.place, updates}, value};
}

void scatter_directly(const DeviceView& values, const DeviceView& indices, const DeviceView& out,
                      const std::optional<Global<u32>>& grouped, BadIndexError error, Builtin op, Tile tile) {
  const DeviceIndices checked = scatter_indices(values, indices, out.size(), error);
  const AtomicUpdate update{op, out.element()};
  const AnyPointer elements = out.pointer()->as(update.payload());
  on_own_tile(grouped, checked.size, tile, [&](const Value<u64>& first, const Value<u32>& count) {
    const Items payloads = update.payloads(values.load(first, tile, count));
    for (u32 item = 0; const IndexedPlace& index : checked.load(first, tile, count)) {
      const Update own = merge_with_neighbours({index, payloads[item++]}, op);
      const AnyPointer element = elements + index.place;
      if_ (own.index.good) { update(element, own.value); }
    }
  });
}

// Each window is assembled in shared memory, and then the elements that anything reached go out in order.
void scatter_by_windows(const DeviceView& values, const DeviceView& indices, const DeviceView& out,
                        const DeviceWindows& windows, Global<u32> grouped, BadIndexError error, Builtin op,
                        u32 page_bits) {
  const DeviceIndices checked = scatter_indices(values, indices, out.size(), error);
  const AtomicUpdate update{op, out.element()};
  checked.exit_if_local(page_bits, DeviceIndices::Crowds::are_slow, grouped);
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
    const AnyPointer elements = out.pointer()->as(update.payload()) + first_key;
    for (const Value place : range(thread_index(), size, block_size())) {
      const AnyValue value = window[place];
      if_ (reached[place] != 0) { update(elements + place, value); }
      reset(place);
    }
  };
  for (const Value place : range(thread_index(), size, block_size())) { reset(place); }
  // A window that two blocks share is written in parts of sectors, which is slow, so only crowded ones are split.
  windows.visit(2 * size, {take, finish});
}

// Adds the grouping kernel if it may repay and its memory is to be had. Returns the word that says whether it ran.
std::optional<Span<u32>> plan_scatter_by_windows(Plan& plan, const ScatterCall& call, Builtin op) {
  const u32 element_bytes = call.out.element.size();
  const PartitionTuning tuning = partition_tuning(plan.device(), element_bytes);
  if (call.out.size * element_bytes <= tuning.cached_bytes) { return std::nullopt; }
  const std::optional<WindowPlan> windows = WindowPlan::make(
      plan, tuning, call.indices.size, call.out.size, element_bytes, AtomicUpdate{op, call.out.element}.payload());
  if (!windows) { return std::nullopt; }
  // Scattered stores are slow even in the cache, so only indices within a quarter of it count as local.
  plan.launch("scatter_by_windows", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
              scatter_by_windows, call.values, call.indices, call.out, *windows, windows->spare, call.error, op,
              probe_page_bits(tuning, tuning.cached_bytes / element_bytes / 4))
      .resident_blocks(tiles_covering(call.indices.size, tuning.threads * tuning.items));
  return windows->spare;
}

}  // namespace

bool scatters_atomically(const View& out, Builtin op) {
  const u32 bytes = out.element.size();
  const bool is_word = out.kind == View::Kind::memory && word_for(out.element) && out.memory.address() % bytes == 0;
  return is_word && (op == Builtin::none || (bytes >= sizeof(u32) && op != Builtin::multiplies));
}

void plan_atomic_scatter(Plan& plan, const ScatterCall& call, Builtin op) {
  const std::optional<Span<u32>> grouped = plan_scatter_by_windows(plan, call, op);
  // Stores to one sector merge in L2 only if they come close together in time, which short tiles see to.
  constexpr u32 scatter_bytes = 16;
  const PermuteTuning tuning = permute_tuning(plan.device(), call.indices.size, call.out.element.size(), scatter_bytes);
  plan.launch("scatter", {.block = tuning.threads}, scatter_directly, call.values, call.indices, call.out, grouped,
              call.error, op, Tile{.rows = tuning.items})
      .blocks(tiles_covering(call.indices.size, tuning.threads * tuning.items));
}

}  // namespace ptxx::algorithms
