#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/collectives/reduce.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "segmented/headed_tile.hpp"
#include "segmented/lineup.hpp"

namespace ptxx::algorithms {
namespace {

struct WalkShape {
  Tile tile;
  u32 ends;
};

// Walks one block's stretch, a tile at a time. Which element meets which depends on positions alone.
class SegmentWalk {
 public:
  SegmentWalk(const DeviceView& in, const Lineup& lineup, const DeviceView& out, const Combine& op,
              const AnyValue& initial, const Stretch& stretch, WalkShape shape)
      : in_(in), lineup_(lineup), out_(out), op_(op), initial_(initial), stretch_(stretch), shape_(shape) {}

  void reduce_stretch() {
    clear_heads();
    sync_block();
    while_ (first_ < stretch_.end) {
      if (is_monoid(op_.builtin())) { reduce_tiles_without_ends(); }
      if_ (first_ < stretch_.end) { reduce_tile_with_ends(); }
    }
    // A stretch may be nothing but ends.
    for (const Value segment :
         range(segment_ + thread_index(), stretch_.end_segment, block_size(), {.unroll = false})) {
      static_cast<void>(lineup_.checked_bounds(segment));
      out_.write(segment, initial_);
    }
  }

  // The block in which a segment ends finishes it, and waits only for blocks that started earlier.
  void finish_shared_segments(const Mailboxes& tails) const {
    if_ (thread_index() == 0) { tails.send(stretch_.number, carry_); }
    if_ (stretch_.first_holder < stretch_.number && stretch_.first_segment < stretch_.end_segment) {
      const Value has_own_part = lineup_.boundary(stretch_.first_segment + 1) > stretch_.begin;
      const AnyValue earlier =
          tails.from(stretch_.first_holder).await_and_reduce(stretch_.number - stretch_.first_holder, op_);
      if_ (thread_index() == 0) {
        out_.write(stretch_.first_segment, op_(initial_, op_.where(has_own_part, earlier, first_total_, earlier)));
      }
    }
  }

 private:
  // Only a stretch's first tile starts off the grid of tiles, so that the loads of the others are aligned.
  [[nodiscard]] Value<u32> tile_count() const {
    const Value<u64> left = stretch_.end - first_;
    const Value<u32> to_boundary = tile_size_ - convert<u32>(first_ % tile_size_);
    return select(left <= tile_size_, convert<u32>(left), to_boundary);
  }

  // Inside a long segment, threads need not meet until it ends, since the operator commutes.
  void reduce_tiles_without_ends() {
    const Value<u64> limit = min(next_end_, stretch_.end + 1);
    if_ (first_ + tile_size_ < limit && first_ % tile_size_ == 0) {
      const Value shift = lineup_.shift(min(segment_, lineup_.count() - 1));
      // A range may begin anywhere, and single elements are always aligned.
      const Tile tile = lineup_.is_gathered() ? Tile{.rows = shape_.tile.items()} : shape_.tile;
      AnyVar own = op_.nothing(accumulator_).value;
      while_ (first_ + tile_size_ < limit) {
        const AnyValue next = op_.fold(convert_all(in_.load(first_ + shift, tile, tile_size_), accumulator_));
        own = op_(own, next);
        first_ += tile_size_;
      }
      const AnyValue total = block::reduce(own, op_);
      carry_ = op_.append({carry_, carrying_}, total);
      carrying_ = true;
    }
  }

  void reduce_tile_with_ends() {
    const Value first = first_;
    const Value count = tile_count();
    Items items = lineup_.is_gathered() ? Items{} : in_.load(first, shape_.tile, count);
    const Value ended = mark_heads(count);
    if (lineup_.is_gathered()) {
      const Value later = convert<u32>(min(ended, lineup_.count() - 1 - segment_));
      items = lineup_.gather(first, shape_.tile, count, segment_, later);
    }
    scan_into_stage(convert_all(items, accumulator_));
    write_totals(ended);

    segment_ += ended;
    first_ += count;
    carry_ = stage_[count - 1];
    carrying_ = lineup_.boundary(segment_) < first_;
    next_end_ = end_of(segment_);
  }

  [[nodiscard]] Value<u64> end_of(const Value<u64>& segment) const {
    return lineup_.boundary(min(segment + 1, lineup_.count()));
  }

  // Marks the element after each segment that ends in the tile, and counts those segments.
  [[nodiscard]] Value<u32> mark_heads(const Value<u32>& count) const {
    const u32 threads = declared_block_size("a segmented reduction");
    Var<u32> ended = 0;
    while_ (true) {
      const Value<u64> own = segment_ + (ended + thread_index());
      Items ends;
      for (u32 index = 0; index < shape_.ends; ++index) { ends.emplace_back(end_of(own + index * threads)); }
      AnyValue found = 0U;
      for (u32 index = 0; index < shape_.ends; ++index) {
        const Value<u64> distance = clamp(ends[index], first_, stretch_.end) - first_;
        const Value exists = own + index * threads < stretch_.end_segment;
        const Value position = convert<u32>(distance);
        if_ (exists && distance < count) { atomic_or(heads_ + position / mark_bits, 1U << position % mark_bits); }
        found = found + sync_block_count(exists && distance <= count);
      }
      ended += found;
      if_ (found != shape_.ends * threads) { break_(); }
    }
    return ended;
  }

  // Each warp clears the marks that only it reads.
  void clear_heads() const {
    const u32 words = shape_.tile.items();
    sync_warp();
    if_ (lane_index() < words) { heads_[warp_index() * words + lane_index()] = 0; }
  }

  void scan_into_stage(const Items& items) const {
    const Value marked = load_marks(heads_, shape_.tile);
    clear_heads();
    const HeadedTile own{op_, shape_.tile, items, marked | convert<u32>(thread_index() == 0 && !carrying_)};
    const HeadedTile::Summary summary = own.summarise();
    for (u32 row = 0; row < shape_.tile.rows; ++row) {
      const SinceHead before = join_since_head({{carry_}}, summary.before_runs[row], op_);
      store(stage_ + block::position_in_tile(shape_.tile, row * shape_.tile.run),
            own.inclusive_run(row, before.combined.value));
    }
    sync_block();
  }

  // The first segment's total is written again later, by the same thread, if earlier blocks have parts of it.
  void write_totals(const Value<u32>& ended) {
    for (const Value index : range(thread_index(), ended, block_size(), {.unroll = false})) {
      const Value<u64> segment = segment_ + index;
      const DeviceSegments::Bounds bounds = lineup_.checked_bounds(segment);
      const AnyValue total = stage_[min(convert<u32>(bounds.end - first_) - 1, tile_size_ - 1)];
      first_total_ = select(segment == stretch_.first_segment, total, first_total_);
      out_.write(segment, op_.where(bounds.begin < bounds.end, initial_, total, initial_));
    }
  }

  const DeviceView& in_;
  const Lineup& lineup_;
  const DeviceView& out_;
  Combine op_;
  AnyValue initial_;
  Stretch stretch_;
  WalkShape shape_;
  Layout accumulator_ = initial_.layout();
  u32 tile_size_ = block::tile_size(shape_.tile);

  Shared<u32> heads_ = shared<u32>(tile_size_ / mark_bits);
  // For each element of the tile, its segment's total so far.
  AnyPointer stage_ = shared(accumulator_, tile_size_);

  // The next element, and the first segment that has not ended.
  Var<u64> first_{stretch_.begin};
  Var<u64> segment_{stretch_.first_segment};
  Var<u64> next_end_{end_of(stretch_.first_segment)};
  // That segment's elements in this stretch so far.
  AnyVar carry_{initial_};
  Var<bool> carrying_{false};
  AnyVar first_total_{initial_};
};

void segmented_reduce_kernel(const DeviceView& in, const DeviceSegments& segments,
                             const std::optional<Global<u64>>& totals, const DeviceView& out,
                             const DeviceOperator& function, const std::optional<AnyValue>& initial,
                             const DeviceWorkspace& workspace, WalkShape shape) {
  const Lineup lineup{in, segments, totals};
  if_ (lineup.count() == 0) { exit_(); }
  const Combine op = function.combine();
  const Layout accumulator = accumulator_for(out.element());
  const Stretch stretch = lineup.take_stretch(workspace, block::tile_size(shape.tile));
  SegmentWalk walk{in, lineup, out, op, initial ? *initial : op.identity(accumulator), stretch, shape};
  walk.reduce_stretch();
  walk.finish_shared_segments(workspace.mailboxes(accumulator));
}

// A matrix with no columns still has rows, and only the output says how many.
void fill_with_initial(const DeviceView& out, const DeviceOperator& function, const std::optional<AnyValue>& initial) {
  const AnyValue value = initial ? *initial : function.combine().identity(accumulator_for(out.element()));
  if_ (global_index() < out.size()) { out.write(global_index(), value); }
}

SegmentedReduceTuning segmented_reduce_tuning(const Plan& plan, Layout accumulator) {
  SegmentedReduceTuning usual;
  if (accumulator.size() > sizeof(u32)) { usual.blocks_per_multiprocessor = accumulator.size() > sizeof(u64) ? 4 : 6; }
  const SegmentedReduceTuning tuning = WithTuning<SegmentedReduceTuning>::or_else(usual);
  if (tuning.threads < warp_size || !std::has_single_bit(tuning.threads)) {
    plan.fail(ErrorKind::configuration,
              fmt::format("the tuning has {} threads; it needs a power of two, at least 32", tuning.threads));
  }
  return tuning;
}

}  // namespace

void segmented_reduce(OnStream stream, const View& in, const Segments& segments, const View& out, const Operator& op,
                      std::optional<HostValue> initial) {
  Plan plan{stream, "segmented_reduce"};
  const SegmentViews views = checked_segments(plan, segments, in.size, {out});
  plan.require_usable({in}, {out}, {op});
  const Layout accumulator = accumulator_for(out.element);
  const SegmentedReduceTuning tuning = segmented_reduce_tuning(plan, accumulator);
  if (views.form == Segments::Form::uniform && segments.length() == 0) {
    plan.launch("empty_segments", {.block = tuning.threads}, fill_with_initial, out, op, initial)
        .blocks(tiles_covering(out.size, tuning.threads));
    plan.run();
    return;
  }
  if (views.count != out.size) {
    plan.fail(ErrorKind::length,
              fmt::format("{} segments but {} outputs; the lengths must match", views.count, out.size));
  }
  if (views.count == 0) { return; }

  const Tile tile = markable_tile(in.widest_in_memory(), tuning.run_bytes, tuning.rows, accumulator);
  // Ranges may overlap, and then have more elements than the data.
  const u64 steps = views.form == Segments::Form::ranges ? in.size + views.count * warp_size : in.size + views.count;
  const u64 blocks = std::min(tiles_covering(steps, tuning.threads * tile.items()),
                              u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors);
  const std::optional<Span<u64>> totals = line_up(plan, in, views);
  plan.launch("segmented_reduce", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
              segmented_reduce_kernel, in, views, totals, out, op, initial, workspace_for(plan, accumulator, blocks),
              WalkShape{tile, tuning.ends})
      .blocks(blocks);
  plan.run();
}

}  // namespace ptxx::algorithms
