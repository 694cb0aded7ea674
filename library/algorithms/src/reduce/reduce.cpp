#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>

#include "base/grid_reduction.hpp"

namespace ptxx::algorithms {
namespace {

// Which element meets which depends on positions alone, never on addresses, so floating-point sums are reproducible.
struct Reduction {
  const DeviceView& in;
  Combine op;
  Layout accumulator;
  Tile tile;

  [[nodiscard]] Items load(const Value<u64>& first, const Value<u32>& count) const {
    return convert_all(in.load(first, tile, count), accumulator);
  }

  // The operator commutes, so blocks take turns at the tiles, and each thread keeps one running total.
  [[nodiscard]] AnyValue block_total_in_any_order() const {
    const u32 size = block::tile_size(tile);
    const Value<u64> whole_tiles_end = in.size() / size * size;
    AnyVar total = op.nothing(accumulator).value;
    const Value<u64> stride = grid_size(Axis::x) * u64{size};
    Var<u64> first = block_index(Axis::x) * u64{size};
    while_ (first < whole_tiles_end) {
      const AnyValue own = op.fold(load(first, size));
      total = op(total, own);
      first += stride;
    }
    if_ (first < in.size()) {
      const Value count = convert<u32>(in.size() - first);
      Items items = load(first, count);
      for (u32 item = 0; item < items.size(); ++item) {
        items[item] = op.only_if(block::position_in_tile(tile, item) < count, items[item]).value;
      }
      const AnyValue own = op.fold(items);
      total = op(total, own);
    }
    return block::reduce(total, op);
  }

  [[nodiscard]] AnyValue whole_tile_total_in_order(const Value<u64>& first) const {
    const Items items = load(first, block::tile_size(tile));
    Items rows;
    for (std::size_t item = 0; item < items.size(); item += tile.run) {
      rows.push_back(op.fold(std::span{items}.subspan(item, tile.run)));
    }
    return block::scan_rows(rows, op).total;
  }

  // The tile has one row, so a thread's items are consecutive.
  [[nodiscard]] AnyValue short_tile_total_in_order(const Value<u64>& first) const {
    const Value count = count_in_tile(first, in.size(), tile);
    const Items items = load(first, count);
    AnyValue own = items.front();
    for (u32 item = 1; item < items.size(); ++item) {
      own = op.where(block::position_in_tile(tile, item) < count, own, items[item], own);
    }
    return block::reduce_first(tiles_covering(count, tile.run), own, op);
  }

  // Each block takes a stretch of this many elements. Only the blocks whose stretch is not empty have a total.
  [[nodiscard]] AnyValue block_total_in_order(const Value<u64>& stretch) const {
    const Value<u64> begin = block_index(Axis::x) * stretch;
    const Value<u64> end = min(begin + stretch, in.size());
    AnyVar total = zero_of(accumulator);
    Var<u64> first = begin;
    const auto append = [&](const AnyValue& next, Tile covered) {
      total = op.append({total, first != begin}, next);
      first += block::tile_size(covered);
    };
    if (tile.rows > 1) {
      while_ (first + block::tile_size(tile) <= end) { append(whole_tile_total_in_order(first), tile); }
    }
    const Reduction by_row{in, op, accumulator, {.run = tile.run}};
    while_ (first < end) { append(by_row.short_tile_total_in_order(first), by_row.tile); }
    return total;
  }
};

void reduce_kernel(const TiledView& in, const std::optional<Global<u32>>& counters, const DeviceView& out,
                   const DeviceOperator& function, const std::optional<AnyValue>& initial, Value<u64> stretch,
                   Tile tile) {
  const Reduction reduction{in, function.combine(), accumulator_for(out.element()), tile};
  const Combine& op = reduction.op;
  const GridReduction grid{counters, reduction.accumulator};
  const bool commutes = is_monoid(op.builtin());
  const AnyValue own = commutes ? reduction.block_total_in_any_order() : reduction.block_total_in_order(stretch);
  AnyValue senders = grid_size(Axis::x);
  if (!commutes) { senders = convert<u32>((max(in.size(), 1) - 1) / stretch) + 1; }
  const AnyValue total = grid.finish(own, senders, op);
  const AnyValue start = initial ? *initial : op.identity(reduction.accumulator);
  out.write(0, op.where(in.size() != 0, start, total, start));
}

constexpr ReduceTuning one_block{.threads = 512, .rows = 1};

// Where order matters, a warp's lanes combine each row by shuffles, so longer runs halve those. An input that would
// leave most of one block idle gets shorter runs, and so shorter code.
u32 reduce_run(const View& in, bool commutes) {
  if (in.size <= one_block.threads) { return 1; }
  constexpr u32 short_run = 4;
  const u32 access = run_length(in.widest_in_memory());
  const u32 run = commutes || access == 1 ? access : 2 * access;
  return in.size <= u64{short_run} * one_block.threads ? std::min(run, short_run) : run;
}

// A short input is all latency, and gets short code in few blocks. A long one needs many loads in flight.
ReduceTuning reduce_tuning(const DeviceProperties& device, const View& in, u32 run, bool commutes) {
  constexpr u32 most_bytes_a_thread = 128;
  if (in.size <= u64{one_block.threads} * run) { return one_block; }
  constexpr u32 most_accesses = 8;
  const u32 run_bytes = run * std::max(in.element.size(), in.widest_in_memory());
  // Each item takes a register, however narrow it is.
  const u32 most_rows = std::min({most_bytes_a_thread / run_bytes, (commutes ? 64U : 128U) / run, most_accesses});
  constexpr u32 fewest_items = 16;
  // In order, what is left after the whole tiles is taken a row at a time.
  ReduceTuning tuning{
      .threads = 256, .rows = commutes ? std::clamp(fewest_items / run, 1U, 4U) : 1U, .blocks_per_multiprocessor = 4};
  const u64 few_blocks = u64{device.multiprocessors} * (commutes ? 1 : 3);
  while (tuning.rows < most_rows && in.size > few_blocks * tuning.threads * tuning.rows * run) { tuning.rows *= 2; }
  tuning.rows = std::clamp(most_rows, 1U, tuning.rows);
  return tuning;
}

// Long stretches get an odd number, or all blocks would read from the same few channels of memory at a time.
u64 tiles_in_stretch(u64 tiles, u32 blocks) {
  constexpr u64 long_stretch = 8;
  const u64 fewest = tiles_covering(tiles, blocks);
  return fewest > long_stretch ? fewest | 1U : fewest;
}

}  // namespace

void reduce(OnStream stream, const View& in, const View& out, const Operator& op, std::optional<HostValue> initial) {
  Plan plan{stream, "reduce"};
  plan.require_one_element(out, "output");
  plan.require_usable({in}, {out}, {op});

  const bool commutes = is_monoid(op.builtin());
  const u32 run = reduce_run(in, commutes);
  const ReduceTuning tuning = WithTuning<ReduceTuning>::or_else(reduce_tuning(plan.device(), in, run, commutes));
  const Tile tile{run, tuning.rows};
  const u32 tile_size = tuning.threads * tile.items();
  const u64 tiles = std::max<u64>(tiles_covering(in.size, tile_size), 1);
  const auto blocks =
      static_cast<u32>(std::min<u64>(tiles, u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors));
  const auto counters = GridReduction::counters(plan, accumulator_for(out.element), blocks);
  plan.launch("reduce", {.block = tuning.threads}, reduce_kernel, in, counters, out, op, initial,
              tiles_in_stretch(tiles, blocks) * tile_size, tile)
      .blocks(blocks);
  plan.run();
}

}  // namespace ptxx::algorithms
