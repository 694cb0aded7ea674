// Scatters whose every update is one atomic operation.
#include "permute/atomic_update.hpp"
#include "permute/direct.hpp"
#include "permute/grouping.hpp"
#include "permute/locality.hpp"
#include "permute/scatter.hpp"
#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

// A bit for each lane whose place is not the previous lane's.
Value<u32> heads_of_runs(const AnyValue& place) { return ballot(place != shuffle_up(place, 1)); }

// Whether a warp's lanes have so few runs of equal places that merging them repays.
Value<bool> has_long_runs(const IndexedPlace& index) {
  constexpr int many_runs = warp_size / 2;
  return popcount(heads_of_runs(convert<u32>(index.place))) < many_runs;
}

struct Update {
  IndexedPlace index;
  AnyValue payload;
};

// The last lane of each run takes over its values.
Update merged_with_neighbours(const Update& own, Builtin op) {
  const Value heads = heads_of_runs(select(own.index.good, own.index.place, ~u64{0}));
  const Value ends_run = (funnel_shift_right(heads, 1U, 1U) >> lane_index() & 1) != 0;
  const Value<bool> good = own.index.good && ends_run;
  return {{own.index.place, good}, scan_lanes_from_heads(own.payload, heads, op)};
}

constexpr u32 crowd_table_bits = 9;
constexpr u32 crowd_table_entries = 1U << crowd_table_bits;

// Whether many of a block's threads share their place with others, and not as part of a run. It is a barrier.
Value<bool> has_crowds(const IndexedPlace& index, const Value<u64>& places, const Value<bool>& is_in_runs) {
  // Four looks find crowds on up to about 64 places. Neighbours would only show short runs.
  constexpr std::array distant_lanes{5U, 10U, 16U, 27U};
  constexpr u32 threads_per_repeat = 16;
  const Value place = convert<u32>(index.place);
  AnyValue repeats = places <= crowd_table_entries;
  for (const u32 distance : distant_lanes) {
    const Value other = shuffle_xor(place, distance);
    repeats = repeats || other == place;
  }
  return sync_block_count(repeats && index.good && !is_in_runs) >= block_size() / threads_per_repeat;
}

// The block combines its values in a table first. A place whose entry another has taken is updated directly.
void update_through_table(const std::vector<IndexedPlace>& places, const Items& payloads, const AnyPointer& elements,
                          const AtomicUpdate& update) {
  constexpr u64 nobody = ~u64{0};
  const Shared<u64> owners = shared<u64>(crowd_table_entries);
  const AnyPointer totals = shared(update.payload(), crowd_table_entries);
  fill_shared(owners, crowd_table_entries, nobody);
  fill_shared(totals, crowd_table_entries, Combine{update.op}.nothing(update.payload()).value);
  sync_block();
  for (std::size_t item = 0; item < places.size(); ++item) {
    const Value<u64> place = places[item].place;
    if_ (places[item].good) {
      const Value entry = hash_index(convert<u32>(place), crowd_table_bits);
      Var owner = atomic_load(owners + entry);
      if_ (owner == nobody) { owner = atomic_cas(owners + entry, nobody, place); }
      if_ (owner == nobody || owner == place) {
        update(totals + entry, payloads[item]);
      } else {
        update(elements + place, payloads[item]);
      }
    }
  }
  sync_block();
  for (const Value entry : range(thread_index(), crowd_table_entries, block_size(), {.unroll = false})) {
    const Value owner = owners[entry];
    if_ (owner != nobody) { update(elements + owner, totals[entry]); }
  }
}

void scatter_directly(const DeviceView& values, const DeviceView& indices, const DeviceView& out,
                      const std::optional<Global<u32>>& grouped, BadIndexError error, Builtin op, u32 items,
                      bool has_table) {
  exit_if_grouped(grouped);
  const DeviceIndices checked = scatter_indices(values, indices, out.size(), error);
  const AtomicUpdate update{op, out.element()};
  const AnyPointer elements = out.pointer()->as(update.payload());
  const DirectTile tile{checked, items};
  const Items payloads = update.payloads(tile.load(values));
  const std::vector<IndexedPlace> places = tile.places();
  const auto finish = [&](bool merging) {
    for (u32 item = 0; item < items; ++item) {
      const Update own{places[item], payloads[item]};
      const Update sent = merging ? merged_with_neighbours(own, op) : own;
      const AnyPointer element = elements + sent.index.place;
      if_ (sent.index.good) { update(element, sent.payload); }
    }
    tile.report_bad_indices();
  };
  if (op == Builtin::none) { return finish(false); }

  // Atomic operations on one element wait for each other. The first row speaks for the rest.
  const Value is_in_runs = has_long_runs(places.front());
  if (has_table) {
    if_ (has_crowds(places.front(), out.size(), is_in_runs)) {
      update_through_table(places, payloads, elements, update);
      tile.report_bad_indices();
      exit_();
    }
  }
  if_ (!is_in_runs) {
    finish(false);
  } else {
    finish(true);
  }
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
  const u32 most_items = call.out.element.size() < sizeof(u32) ? 4 : 2;
  const PermuteTuning tuning = permute_tuning(plan.device(), call.indices.size, most_items);
  // Fewer updates are over sooner than a block could look for crowds.
  constexpr u64 least_crowded = 4096;
  plan.launch("scatter", {.block = tuning.threads}, scatter_directly, call.values, call.indices, call.out, grouped,
              call.error, op, tuning.items, op != Builtin::none && call.indices.size >= least_crowded)
      .blocks(tiles_covering(call.indices.size, tuning.threads * tuning.items));
}

}  // namespace ptxx::algorithms
