// Blocks sort tiles, and passes merge the runs, back and forth between the output and a spare copy.
// A comparator that is no strict weak order can make a pass's tiles overlap, which would lose records. A block that
// sees this spoils the pass, and a plain copy then replaces it.
#include <ptxx/algorithms/merge/merge_sort.hpp>

#include <bit>

#include "base/mailboxes.hpp"
#include "merge/merger.hpp"
#include "sort/job.hpp"

namespace ptxx::algorithms {
namespace {

// One pass, which merges each `ways` runs of `2^level` tiles.
struct MergePass {
  const Source& from;
  const Source& to;
  Value<u64> length;
  Value<u32> level;
  u32 ways;
  u32 tile_size;

  [[nodiscard]] Value<u64> first_in_group(const Value<u64>& tile) const { return tile & ~((u64{ways} << level) - 1); }
  // A run of the tile's group. Those past the end are empty.
  [[nodiscard]] SortedRun run(const Value<u64>& tile, const Value<u32>& way) const {
    const Value<u64> size = u64{tile_size} << level;
    const Value<u64> begin = min(first_in_group(tile) * tile_size + way * size, length);
    return {from, begin, min(length - begin, size)};
  }
  [[nodiscard]] Value<u64> rank_of(const Value<u64>& tile) const { return (tile - first_in_group(tile)) * tile_size; }

  void spoil(const DeviceWorkspace& workspace) const {
    if_ (thread_index() == 0) { workspace.mailboxes(Scalar::u32).send(level + 1, 0U); }
  }
  [[nodiscard]] Value<bool> is_spoilt(const DeviceWorkspace& workspace) const {
    return workspace.mailboxes(Scalar::u32).peek(level + 1).arrived;
  }
  void copy() const {
    for (const Value index : grid_stride(length, {.unroll = false})) {
      for (std::size_t column = 0; column < to.size(); ++column) { to[column].write(index, from[column].read(index)); }
    }
  }
};

OutputTile tile_of(const Source& out, const Value<u64>& tile, const Value<u64>& length, u32 tile_size) {
  return {out, tile * tile_size, convert<u32>(min(length - tile * tile_size, tile_size))};
}

auto own_tiles(const Value<u64>& length, u32 tile_size) {
  return range(convert<u64>(block_index(Axis::x)), (length + (tile_size - 1)) / tile_size, grid_size(Axis::x),
               {.unroll = false});
}

void sort_tiles(const Source& in, const Source& out, const DeviceOperator& less, MergeTuning tuning) {
  allow_next_kernel();
  const Merger merger{out, less, tuning};
  const Value length = common_length(in);
  const Value<u64> tile = block_index(Axis::x);
  if_ (tile * merge_tile_size(tuning) >= length) { exit_(); }
  merger.sort(in, tile_of(out, tile, length, merge_tile_size(tuning)));
}

// Says whether the pass before was spoilt, and then writes nothing. That is asked while the first search is under way.
Value<bool> merge_in_grid(const MergePass& pass, const Merger& merger, const DeviceWorkspace& workspace) {
  const Value is_too_late = workspace.mailboxes(Scalar::u32).peek(pass.level).arrived;
  for (const Value tile : own_tiles(pass.length, pass.tile_size)) {
    const OutputTile to = tile_of(pass.to, tile, pass.length, pass.tile_size);
    const SortedRun a = pass.run(tile, 0);
    const SortedRun b = pass.run(tile, 1);
    const Merger::Splits splits = merger.find_splits(a, b, pass.rank_of(tile), to.count);
    if_ (is_too_late) { break_(); }
    if_ (!splits.fit(to.count)) { pass.spoil(workspace); }
    merger.merge_between(a, b, pass.rank_of(tile), splits, to);
  }
  sync_grid();
  return is_too_late;
}

// The tiles go to `even`, which is the output if `levels` is even.
void sort_in_one_launch(const Source& in, const Source& even, const Source& odd, const DeviceOperator& less,
                        const DeviceWorkspace& workspace, Value<u32> levels, MergeTuning tuning) {
  const Merger merger{even, less, tuning};
  const Value length = common_length(in);
  const u32 tile_size = merge_tile_size(tuning);
  for (const Value tile : own_tiles(length, tile_size)) { merger.sort(in, tile_of(even, tile, length, tile_size)); }
  sync_grid();
  Var<u32> level = 0;
  while_ (level < levels) {
    if_ (merge_in_grid({even, odd, length, level, 2, tile_size}, merger, workspace)) { break_(); }
    level += 1;
    if_ (level == levels) { break_(); }
    if_ (merge_in_grid({odd, even, length, level, 2, tile_size}, merger, workspace)) { break_(); }
    level += 1;
  }
  // If the last pass to write was spoilt, a copy replaces it. Both halves then have every record.
  const MergePass from_even{even, odd, length, level - 1, 2, tile_size};
  if_ (from_even.is_spoilt(workspace)) {
    if_ (level % 2 != 0) {
      from_even.copy();
    } else {
      MergePass{odd, even, length, level - 1, 2, tile_size}.copy();
    }
  }
}

// For each tile and run, the run's share in the records up to the tile's end.
void split_runs(const Source& in, const Source& from, const DeviceOperator& less, Global<u64> splits, Value<u32> level,
                u32 ways, u32 tile_size) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const MergePass pass{from, from, common_length(in), level, ways, tile_size};
  const Value<u64> tile = global_index() / ways;
  const Value<bool> exists = tile * tile_size < pass.length;
  const Value<u64> rank = pass.rank_of(tile) + tile_of(from, tile, pass.length, tile_size).count;
  const SortedRun own = pass.run(tile, lane_index() % ways);
  const Value split = split_many({from.keys().element(), own.size, std::bind_front(&SortedRun::key, own)},
                                 select(exists, rank, 0U), Comparator::over(less), ways);
  if_ (exists) { splits[global_index()] = split; }
}

void merge_runs(const Source& in, const Source& from, const Source& to, const DeviceOperator& less, Global<u64> splits,
                const DeviceWorkspace& workspace, Value<u32> level, u32 ways, MergeTuning tuning) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const Merger merger{to, less, tuning};
  const MergePass pass{from, to, common_length(in), level, ways, merge_tile_size(tuning)};
  const Value<u64> tile = block_index(Axis::x);
  if_ (tile * pass.tile_size >= pass.length) { exit_(); }

  // Each lane works out one run's part, which costs less than every thread working out all.
  const Value way = lane_index() % ways;
  const Global<u64> own = splits + (tile * ways + way);
  const Value<u64> through = *own;
  const Value<u64> before = select(pass.rank_of(tile) != 0, *(own - ways), 0U);
  if_ (vote_any(through < before)) {
    pass.spoil(workspace);
    exit_();
  }
  const Value<u64> begin = pass.run(tile, way).begin + before;
  const Value size = convert<u32>(through - before);
  std::vector<SortedRun> parts;
  parts.reserve(ways);
  for (u32 lane = 0; lane < ways; ++lane) { parts.push_back({from, shuffle(begin, lane), shuffle(size, lane)}); }
  merger.merge(parts, tile_of(to, tile, pass.length, pass.tile_size));
}

void copy_if_spoilt(const Source& in, const Source& from, const Source& to, const DeviceWorkspace& workspace,
                    Value<u32> level) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const MergePass pass{from, to, common_length(in), level, 0, 0};
  if_ (pass.is_spoilt(workspace)) { pass.copy(); }
}

class MergeSortPlanner {
 public:
  MergeSortPlanner(Plan& plan, const Columns<SortColumn>& columns, const Operator& less)
      : plan_(plan),
        less_(less),
        in_(columns.map([](const SortColumn& column) { return column.in; })),
        from_(columns.map([](const SortColumn& column) { return column.out; })),
        tuning_(merge_tuning(plan, MergeWork::sort, from_)),
        tiles_(tiles_covering(in_.keys().size, merge_tile_size(tuning_))) {}

  void add_steps() {
    if (tiles_ <= 1) {
      add_tile_sort();
      return;
    }
    const auto levels = static_cast<u32>(std::bit_width(tiles_ - 1));
    const u32 passes =
        tuning_.ways == 0 ? levels : tiles_covering(levels, static_cast<u32>(std::countr_zero(tuning_.ways)));
    take_scratch(levels);
    if (passes % 2 != 0) { from_.swap(to_); }
    if (tuning_.ways == 0) {
      plan_
          .launch("merge_sort", kernel_options(tuning_), sort_in_one_launch, in_, from_, to_, less_, workspace_, levels,
                  tuning_)
          .resident_blocks(tiles_);
      return;
    }
    add_tile_sort();
    for (u32 pass = 0, level = 0; pass < passes; ++pass) {
      const u32 pass_levels = tiles_covering(levels - level, passes - pass);
      add_pass(level, 1U << pass_levels);
      level += pass_levels;
      from_.swap(to_);
    }
  }

 private:
  void take_scratch(u32 levels) {
    workspace_ = workspace_for(plan_, Scalar::u32, levels + 1);
    to_ = carve(plan_, [&](Carver& carver) {
      splits_ = carver.take<u64>(tiles_ * tuning_.ways);
      return from_.map([&](const View& column) { return carver.take(column.element, column.size); });
    });
  }

  void add_tile_sort() {
    plan_.launch("merge_sort_tiles", kernel_options(tuning_), sort_tiles, in_, from_, less_, tuning_).blocks(tiles_);
  }

  void add_pass(u32 level, u32 ways) {
    constexpr u32 threads = 128;
    plan_
        .launch("merge_sort_splits", {.block = threads}, split_runs, in_, from_, less_, splits_, level, ways,
                merge_tile_size(tuning_))
        .blocks(tiles_covering(tiles_ * ways, threads));
    plan_
        .launch("merge_sort_pass", kernel_options(tuning_), merge_runs, in_, from_, to_, less_, splits_, workspace_,
                level, ways, tuning_)
        .blocks(tiles_);
    plan_.launch("merge_sort_repair", {.block = 4 * threads}, copy_if_spoilt, in_, from_, to_, workspace_, level)
        .blocks(plan_.device().multiprocessors);
  }

  Plan& plan_;
  const Operator& less_;
  Columns<View> in_;
  // Where the runs are before the next pass, and where it puts them.
  Columns<View> from_;
  Columns<View> to_;
  MergeTuning tuning_;
  u64 tiles_;
  Span<u64> splits_;
  Workspace workspace_;
};

}  // namespace

void plan_merge_sort(Plan& plan, const Columns<SortColumn>& columns, const Operator& less) {
  MergeSortPlanner{plan, columns, less}.add_steps();
}

void merge_sort(OnStream stream, std::string_view call, std::vector<SortColumn> given, const Operator& less) {
  // The radix sort gives the same order sooner, and has a place for NaNs.
  if (less.builtin() != Builtin::none) {
    radix_sort(stream, call, std::move(given), {.descending = less.builtin() == Builtin::greater});
    return;
  }
  Plan plan{stream, call};
  const Columns<SortColumn> columns(std::make_move_iterator(given.begin()), std::make_move_iterator(given.end()));
  check_columns(plan, columns);
  for (const SortColumn& column : columns) { plan.require_usable({}, {column.out}, {less}); }
  plan_merge_sort(plan, columns, less);
  plan.run();
}

}  // namespace ptxx::algorithms
