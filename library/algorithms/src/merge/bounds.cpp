#include <ptxx/algorithms/merge/bounds.hpp>

#include <algorithm>
#include <bit>
#include <deque>

#include "base/plan.hpp"
#include "search/warp_search.hpp"

namespace ptxx::algorithms {
namespace {

// Searches that advance in step, so that their reads overlap.
struct Searches {
  const DeviceOperator& less;
  Side side;
  Items queries;

  [[nodiscard]] Value<bool> is_before(const AnyValue& key, const AnyValue& query) const {
    return side == Side::lower ? Value<bool>{less(key, query)} : Value<bool>{!less(query, key)};
  }

  // Each query's bound among the `length` keys from its own start.
  template <class Read>
  [[nodiscard]] Items bounds(const Items& starts, const AnyValue& length, const Read& read) const {
    std::deque<AnyVar> lowest(starts.begin(), starts.end());
    AnyVar places = length + 1U;
    while_ (places > 1U) {
      const AnyValue half = places >> 1;
      Items keys;
      for (const AnyVar& low : lowest) { keys.push_back(read(AnyValue{low + (half - 1U)})); }
      for (std::size_t item = 0; item < keys.size(); ++item) {
        const Value before = is_before(keys[item], queries[item]);
        lowest[item] += select(before, half, 0U);
      }
      places -= half;
    }
    return {lowest.begin(), lowest.end()};
  }
};

// The last key of each whole stretch of `stride` keys, in shared memory.
class SampledKeys {
 public:
  SampledKeys(const DeviceView& sorted, const AnyValue& length, u32 most)
      : length_(length),
        stride_(length / most + 1U),
        count_(convert<u32>(length / stride_)),
        samples_(shared(sorted.element(), most)) {
    for (const Value sample : range(thread_index(), count_, block_size())) {
      samples_[sample] = sorted.read(convert<u64>((sample + 1) * stride_ - 1U));
    }
    sync_block();
  }

  // Each bound is among this many keys, or just after them.
  [[nodiscard]] AnyValue window() const { return stride_ - 1U; }

  [[nodiscard]] Items window_starts(const Searches& searches) const {
    Items starts = searches.bounds(Items(searches.queries.size(), AnyValue{0U}), count_,
                                   [&](const AnyValue& sample) { return AnyValue{samples_[sample]}; });
    for (AnyValue& start : starts) { start = min(start * stride_, length_ - window()); }
    return starts;
  }

 private:
  AnyValue length_;
  AnyValue stride_;
  Value<u32> count_;
  AnyPointer samples_;
};

void bounds_kernel(const DeviceView& sorted, const DeviceView& queries, const DeviceView& out,
                   const DeviceOperator& less, Side side, Layout position, BoundsTuning tuning) {
  const AnyValue length = convert(sorted.size(), position);
  std::optional<SampledKeys> samples;
  if (tuning.samples != 0) { samples.emplace(sorted, length, tuning.samples); }
  const auto read = [&](const AnyValue& index) { return sorted.read(convert<u64>(index)); };

  const u64 tile_size = u64{tuning.threads} * tuning.items;
  for (const Value first : range(block_index(Axis::x) * tile_size + thread_index(), queries.size(),
                                 grid_size(Axis::x) * tile_size, {.unroll = false})) {
    Searches searches{less, side, {}};
    for (u32 item = 0; item < tuning.items; ++item) {
      searches.queries.push_back(queries.read(min(first + item * tuning.threads, queries.size() - 1)));
    }
    const Items starts = samples ? samples->window_starts(searches) : Items(tuning.items, zero_of(position));
    const Items found = searches.bounds(starts, samples ? samples->window() : length, read);
    for (u32 item = 0; item < tuning.items; ++item) {
      const Value<u64> index = first + item * tuning.threads;
      if_ (index < queries.size()) { out.write(index, found[item]); }
    }
  }
}

// With few queries the time is one chain of reads, which several lanes shorten.
void few_bounds_kernel(const DeviceView& sorted, const DeviceView& queries, const DeviceView& out,
                       const DeviceOperator& less, Side side, u32 lanes) {
  if_ (queries.size() == 0) { exit_(); }
  const Value<u64> index = global_index() / lanes;
  const AnyValue query = queries.read(min(index, queries.size() - 1));
  const Searches searches{less, side, {}};
  const Value found = first_failing(0U, sorted.size(), lanes, [&](const Value<u64>& probe) {
    const AnyValue key = sorted.read(probe);
    return searches.is_before(key, query);
  });
  if_ (index < queries.size() && lane_index() % lanes == 0) { out.write(index, found); }
}

// Samples pay once each is used often, so fewer queries get fewer. Their number is no power of two, or the first probes
// would share one bank.
BoundsTuning bounds_tuning(const DeviceProperties& device, const View& sorted, u64 queries) {
  constexpr u32 sample_bytes = 43'000;
  constexpr u32 widest_sample = 32;
  constexpr u64 many_queries = 10'000;
  constexpr u64 some_queries = 1'000;
  constexpr u64 few_queries = 32;
  constexpr u64 many_keys = 1024;
  if (queries <= few_queries * device.multiprocessors && sorted.size >= many_keys) { return {.lanes = 16}; }
  if (queries < some_queries * device.multiprocessors || sorted.element.size() > widest_sample) { return {}; }
  if (queries < many_queries * device.multiprocessors) { return {.samples = 250}; }
  return {.threads = 1024, .samples = sample_bytes / sorted.element.size()};
}

}  // namespace

void find_bounds(OnStream stream, Side side, const View& sorted, const View& queries, const View& out,
                 const Operator& less) {
  Plan plan{stream, side == Side::lower ? "lower_bound" : "upper_bound"};
  plan.require_same_length(queries, "queries", out, "outputs");
  plan.require_usable({sorted, queries}, {out}, {less});
  plan.require_positions(out, sorted.size);

  const BoundsTuning tuning = WithTuning<BoundsTuning>::or_else(bounds_tuning(plan.device(), sorted, queries.size));
  if (tuning.threads * tuning.items == 0) {
    plan.fail(ErrorKind::configuration, "a BoundsTuning needs threads and items");
  }
  if (tuning.lanes != 1) {
    if (!std::has_single_bit(tuning.lanes) || tuning.lanes > warp_size || tuning.threads % warp_size != 0) {
      plan.fail(ErrorKind::configuration, "a BoundsTuning's lanes are a power of two up to 32, in whole warps");
    }
    plan.launch("few_bounds", {.block = tuning.threads}, few_bounds_kernel, sorted, queries, out, less, side,
                tuning.lanes)
        .blocks(tiles_covering(queries.size, tuning.threads / tuning.lanes));
    return plan.run();
  }
  const Layout position = sorted.size < ~u32{0} ? Scalar::u32 : Scalar::u64;
  const u64 tiles = tiles_covering(queries.size, tuning.threads * tuning.items);
  Step& step = plan.launch("bounds", {.block = tuning.threads}, bounds_kernel, sorted, queries, out, less, side,
                           position, tuning);
  if (tuning.samples != 0) {
    step.resident_blocks(tiles);
  } else {
    step.blocks(std::min<u64>(tiles, plan.device().max_grid.x));
  }
  plan.run();
}

}  // namespace ptxx::algorithms
