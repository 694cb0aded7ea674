#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/search/search.hpp>
#include <ptxx/collectives/reduce.hpp>

#include <algorithm>

#include "base/grid_reduction.hpp"

namespace ptxx::algorithms {
namespace {

// Blocks take turns at the tiles, so each meets its own in order, and all move through the input together.
class Search {
 public:
  Search(const TiledView& in, const std::optional<Global<u32>>& counters, Layout finding, Tile tile)
      : in_(in), tile_(tile), findings_(counters, finding) {}

  // Items past the end are copies of the tile's first, so they never come first among equals.
  void for_each_tile(const std::function<void(const Value<u64>& first, const Items&)>& visit) const {
    const u64 size = block::tile_size(tile_);
    for (const Value first : range(block_index(Axis::x) * size, in_.size(), blocks_ * size, {.unroll = false})) {
      visit(first, in_.load(first, tile_, count_in_tile(first, in_.size(), tile_)));
    }
  }

  // Where in the tile this thread's first item that passes is, or else `nowhere`.
  [[nodiscard]] Value<u32> first_where(const Items& items, const std::function<AnyValue(const AnyValue&)>& test) const {
    AnyValue position = nowhere;
    for (u32 item = tile_.items(); item-- > 0;) {
      const Value passes = convert<bool>(test(items[item]));
      position = select(passes, block::position_in_tile(tile_, item), position);
    }
    return position;
  }

  // Combines all threads' findings. Only one thread returns.
  [[nodiscard]] AnyValue best_of_grid(const AnyValue& own, const Combine& op) const {
    return findings_.finish(block::reduce(own, op), blocks_, op);
  }

  static constexpr u32 nowhere = ~0U;

 private:
  const DeviceView& in_;
  Tile tile_;
  Value<u32> blocks_ = grid_size(Axis::x);
  GridReduction findings_;
};

// A block that finds something posts the round in which it did. Any such round is one that nobody need go beyond.
void find_if_kernel(const TiledView& in, const DeviceView& position, const DeviceOperator& predicate,
                    const DeviceWorkspace& workspace, Tile tile, bool has_others) {
  const Search search{in, has_others ? std::optional{workspace.counters} : std::nullopt, Scalar::u64, tile};
  const Mailboxes last_round = workspace.mailboxes(Scalar::u32);
  Var<u64> found = in.size();
  Var<u64> round = 0;
  search.for_each_tile([&](const Value<u64>& first, const Items& items) {
    Var enough = false;
    if_ (thread_index() == 0 && has_others) {
      const Mailboxes::Letter letter = last_round.peek(0);
      enough = letter.arrived && letter.value <= round;
    }
    const Value own = search.first_where(items, predicate);
    if_ (own != Search::nowhere) { found = first + own; }
    if_ (sync_block_any(enough || own != Search::nowhere)) {
      if_ (thread_index() == 0 && has_others && !enough && round <= Search::nowhere) {
        last_round.send(0, convert<u32>(round));
      }
      break_();
    }
    round += 1;
  });
  position.write(0, search.best_of_grid(found, Builtin::minimum));
}

// A NaN beats every number, and no NaN beats another.
struct Extreme {
  Builtin which;

  [[nodiscard]] AnyValue beats(const AnyValue& a, const AnyValue& b) const {
    const AnyValue no_better = which == Builtin::minimum ? AnyValue{a >= b} : AnyValue{a <= b};
    return !no_better && is_number(b);
  }

  static AnyValue is_number(const AnyValue& value) {
    return is_float(value.layout().scalar()) ? AnyValue{!isnan(value)} : AnyValue{true};
  }

  // Of two pairs of value and position.
  AnyValue operator()(const AnyValue& a, const AnyValue& b) const {
    return select(beats(b[0], a[0]) || (!beats(a[0], b[0]) && b[1] < a[1]), b, a);
  }
};

Layout extreme_and_position(Layout element) {
  return Layout::tuple(std::array<Layout, 2>{accumulator_for(element), Scalar::u64});
}

void find_extreme_kernel(const TiledView& in, const DeviceView& position, const std::optional<Global<u32>>& counters,
                         Tile tile, Builtin which) {
  const Extreme extreme{which};
  const Layout compared = accumulator_for(in.element());
  const Search search{in, counters, extreme_and_position(in.element()), tile};
  AnyVar best = zero_of(compared);
  Var<u64> best_position = 0;
  if_ (in.size() != 0) { best = convert(in.read(0), compared); }
  search.for_each_tile([&](const Value<u64>& first, const Items& loaded) {
    const Items items = convert_all(loaded, compared);
    const AnyValue own = Combine{which}.fold(items);
    if_ (extreme.beats(own, best)) {
      best = own;
      best_position = first + search.first_where(
                                  items, [&](const AnyValue& item) -> AnyValue { return !extreme.beats(own, item); });
    }
  });
  const AnyValue own = tuple_of(best, best_position);
  position.write(0, search.best_of_grid(own, extreme)[1]);
}

struct SearchShape {
  u32 threads;
  Tile tile;
  u64 blocks;
};

SearchShape search_shape(const Plan& plan, const View& in) {
  constexpr FindTuning usual;
  const FindTuning tuning = WithTuning<FindTuning>::or_else(
      {.blocks_per_multiprocessor = plan.device().threads_per_multiprocessor / usual.threads});
  const u32 widest = in.widest_in_memory();
  const Tile tile{run_length(widest), widest > max_access_bytes ? 1 : tuning.rows};
  const u64 blocks = std::clamp<u64>(tiles_covering(in.size, tuning.threads * tile.items()), 1,
                                     u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors);
  return {tuning.threads, tile, blocks};
}

}  // namespace

void count_if(OnStream stream, const View& in, const View& count, const Operator& predicate) {
  const Plan plan{stream, "count_if"};
  plan.require_one_element(count, "count");
  plan.require_usable({in}, {count}, {predicate});
  reduce(stream, View::mapped(layout_of<bool>(), {in}, predicate), count, ops::plus, std::nullopt);
}

void find_if(OnStream stream, const View& in, const View& position, const Operator& predicate) {
  Plan plan{stream, "find_if"};
  plan.require_one_element(position, "position");
  plan.require_usable({in}, {position}, {predicate});
  const SearchShape shape = search_shape(plan, in);
  const bool shared = shape.blocks > 1;
  const Workspace workspace =
      shared ? plan.stream().workspace(GridReduction::counters_for(Scalar::u64, shape.blocks), 1) : Workspace{};
  plan.launch("find_if", {.block = shape.threads}, find_if_kernel, in, position, predicate, workspace, shape.tile,
              shared)
      .resident_blocks(shape.blocks);
  plan.run();
}

void find_extreme(OnStream stream, const View& in, const View& position, Builtin extreme) {
  const std::string_view name = extreme == Builtin::minimum ? "arg_min" : "arg_max";
  Plan plan{stream, name};
  plan.require_one_element(position, "position");
  plan.require_usable({in}, {position});
  const SearchShape shape = search_shape(plan, in);
  const auto counters = GridReduction::counters(plan, extreme_and_position(in.element), shape.blocks);
  plan.launch(name, {.block = shape.threads}, find_extreme_kernel, in, position, counters, shape.tile, extreme)
      .resident_blocks(shape.blocks);
  plan.run();
}

}  // namespace ptxx::algorithms
