#include "select/marks.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>
#include <bit>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

// A row's count needs few bits, so one scan serves several rows.
RowScan count_marks_in_warp(Tile tile, const Value<u32>& marks) {
  const auto width = static_cast<u32>(std::bit_width(warp_size * tile.run));
  const u32 rows_in_word = mark_bits / width;
  RowScan found{.total = 0U};
  for (u32 first_row = 0; first_row < tile.rows; first_row += rows_in_word) {
    const u32 rows = std::min(rows_in_word, tile.rows - first_row);
    AnyValue counts = 0U;
    for (u32 row = 0; row < rows; ++row) {
      const u32 run = ~0U >> (mark_bits - tile.run) << (first_row + row) * tile.run;
      counts = counts + (convert<u32>(popcount(marks & run)) << row * width);
    }
    const RowScan packed = warp::scan_rows({counts}, Builtin::plus);
    for (u32 row = 0; row < rows; ++row) {
      const auto field = [&](const Value<u32>& word) -> Value<u32> {
        return word >> row * width & ((1U << width) - 1);
      };
      found.before.push_back({found.total + field(packed.before.front().value)});
      found.total = found.total + field(packed.total);
    }
  }
  return found;
}

}  // namespace

Value<u32> marks_where(Tile tile, const std::function<AnyValue(u32)>& test) {
  AnyValue marks = 0U;
  for (u32 item = 0; item < tile.items(); ++item) {
    const Value holds = convert<bool>(test(item));
    marks = select(holds, marks | 1U << item, marks);
  }
  return marks;
}

Value<u32> marks_within(Tile tile, const Value<u32>& count) {
  Var<u32> marks = ~0U >> (mark_bits - tile.items());
  if_ (count < block::tile_size(tile)) {
    marks = marks_of_items(tile, [&](const Value<u32>& position) -> Value<u32> {
      return convert<u32>((u64{1} << min(count - min(count, position), mark_bits)) - 1);
    });
  }
  return marks;
}

Ranking::Ranking(Tile tile, const Value<u32>& marks) : tile_(tile), marks_(marks) {
  const u32 warps = declared_block_size("a selection") / warp_size;
  const RowScan in_warp = count_marks_in_warp(tile, marks);
  const Shared<u32> totals = shared<u32>(warps);
  if_ (lane_index() == 0) { totals[warp_index()] = in_warp.total; }
  sync_block();
  const Value<u32> one_warp = select(lane_index() < warps, totals[lane_index()], 0U);
  const Value<u32> before_warp = warp::reduce(select(lane_index() < warp_index(), one_warp, 0U), ops::plus);
  total_ = warp::reduce(one_warp, ops::plus);
  for (const Partial& before : in_warp.before) { before_runs_.emplace_back(before_warp + before.value); }
}

void Ranking::place(const Items& items, const AnyPointer& to) const {
  for (u32 row = 0; row < tile_.rows; ++row) {
    Var<u32> slot = before_runs_[row];
    for (u32 item = row * tile_.run; item < (row + 1) * tile_.run; ++item) {
      if_ (is_marked(marks_, item)) {
        to[slot] = items[item];
        slot += 1;
      }
    }
  }
}

Stage::Stage(const MarkedChain& chain, Layout element, u32 spare)
    : capacity_(block::tile_size(chain.tile) + spare),
      rooms_(chain.strategy == ChainStrategy::wave ? 1 : 2),
      memory_(shared(element, std::size_t{rooms_} * capacity_)) {}

Value<u32> Stage::take_room() {
  const Value<u32> taken = next_;
  next_ = (taken + 1) % rooms_;
  return taken;
}

// Each warp's positions start at a multiple of 32, so that its stores fill whole sectors.
void for_each_slot(const Value<u32>& count, const Value<u64>& first, const Value<u64>& end,
                   const std::function<void(const Value<u32>&, const Value<u64>&)>& visit) {
  constexpr u32 batch = 4;
  const u32 threads = declared_block_size("a selection");
  const Value fitting = convert<u32>(min(end - min(end, first), count));
  const Value skew = convert<u32>(first) % warp_size;
  const Value<u64> origin = first - skew;
  for (const Value own : range(thread_index(), fitting + skew, batch * threads, {.unroll = false})) {
    const Value<u32> first_slot = own - skew;
    const Value<u64> first_position = origin + own;
    for (u32 offset = 0; offset < batch * threads; offset += threads) {
      const Value<u32> slot = first_slot + offset;
      if_ (slot < fitting) { visit(slot, first_position + offset); }
    }
  }
}

}  // namespace ptxx::algorithms
