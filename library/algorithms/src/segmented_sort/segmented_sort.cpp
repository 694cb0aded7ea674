// Checks a segmented sort, gives it memory, and adds the steps that its segments may need.
#include <ptxx/algorithms/segmented_sort/segmented_sort.hpp>

#include <algorithm>

#include "segmented_sort/steps.hpp"
#include "sort/plain_records.hpp"

namespace ptxx::algorithms {
namespace {

// Makes the column's input plain memory. A lazy one is written to the output first.
void bring_into_memory(Plan& plan, const View& data, SortColumn& column) {
  const View* uncut = &column.in;
  while (uncut->kind == View::Kind::first) { uncut = &uncut->parts.front(); }
  const bool is_lazy = uncut->kind != View::Kind::memory;
  if (is_lazy) { plan_moving(plan, data, {column.in, std::nullopt, column.out}); }
  column.in = View{is_lazy ? column.out : *uncut};
  make_plain_bits(column);
}

// The most of each kind of work that segments which do not overlap can make.
struct WorkBounds {
  std::array<u64, size_classes> pieces{};
  u64 long_pieces = 0;
  u64 chunks = 0;

  [[nodiscard]] bool is_empty() const { return long_pieces == 0 && pieces == decltype(pieces){}; }
};

bool has_few_segments(const SegmentedSortJob& job) { return job.segments.count <= job.tuning.most_few; }

// Leaves out of the tuning what these segments cannot use.
void fit_tuning(const DeviceProperties& device, SegmentedSortJob& job) {
  SegmentedSortTuning& tuning = job.tuning;
  if (job.segments.form == Segments::Form::uniform && job.segments.length > tuning.longest_tiny) {
    tuning.longest_tiny = 0;
  }
  // If the largest block holds all the data, and a few waves of it serve all segments, one launch is enough.
  constexpr u32 few_waves = 3;
  SortBlock& usual = tuning.whole[usual_class];
  const SortBlock& largest = tuning.whole.back();
  const bool has_blocks = job.segments.count <= std::min(few_waves * device.multiprocessors, largest.threads);
  if (has_few_segments(job) && has_blocks && job.data.size > capacity_of(usual) &&
      job.data.size <= capacity_of(largest)) {
    const SortBlock lighter{largest.threads, std::min(usual.items, largest.items), largest.per_multiprocessor};
    usual = job.data.size <= capacity_of(lighter) ? lighter : largest;
  }
}

// A class that would hardly repay its launch takes no pieces.
std::array<u32, size_classes> class_limits(const SegmentedSortJob& job) {
  std::array<u32, size_classes> limits{};
  std::ranges::transform(job.tuning.whole, limits.begin(), capacity_of);
  if (has_few_segments(job)) { std::fill_n(limits.begin(), usual_class, 0); }
  const bool are_mostly_shorter = job.data.size < job.segments.count * (limits[usual_class] / 4);
  if (are_mostly_shorter && job.data.size > limits.back()) { limits.back() = limits[usual_class]; }
  return limits;
}

WorkBounds work_bounds(const SegmentedSortJob& job) {
  const u64 count = job.segments.count != 0 ? job.data.size : 0;
  const u64 longest = job.segments.form == Segments::Form::uniform ? job.segments.length : count;
  const std::array<u32, size_classes>& limits = job.lists.limits;
  WorkBounds bounds;
  u64 parts = 0;
  if (longest > limits.back()) {
    bounds.long_pieces = count / (limits.back() + 1);
    bounds.chunks = count / job.lists.chunk_size + bounds.long_pieces;
    // Two neighbouring parts of a long piece overfill a block, unless a long part or an end comes between them.
    const u64 moves = tiles_covering(job.order.bits.size(), job.tuning.digit_bits);
    parts = count / (limits[usual_class] + 1) * (2 * moves + 12);
  }
  const u64 longest_unlisted = has_few_segments(job) ? limits[usual_class] : longest_short(job.tuning);
  for (std::size_t size_class = 0; size_class < size_classes; ++size_class) {
    const u32 below = size_class == 0 ? 0 : limits.at(size_class - 1);
    const u64 shortest = std::max<u64>(below, longest_unlisted) + 1;
    const bool has_segments = shortest <= std::min<u64>(longest, limits.at(size_class));
    const u64 segments = has_segments ? std::min(job.segments.count, count / shortest) : 0;
    bounds.pieces.at(size_class) = below == limits.at(size_class) ? 0 : parts + segments;
  }
  return bounds;
}

u32 chunk_size_for(const DeviceProperties& device, const SegmentedSortTuning& tuning, u64 count) {
  const u32 tile = capacity_of(tuning.split);
  const u64 chunks =
      u64{device.multiprocessors} * std::max(tuning.split.per_multiprocessor, 1U) * tuning.chunks_per_block;
  return tile * static_cast<u32>(std::clamp<u64>(tiles_covering(count / chunks, tile), 1, (1U << 30) / tile));
}

Span<u64> take_lists(Carver& carver, SegmentedSortJob& job, const WorkBounds& bounds) {
  for (std::size_t size_class = 0; size_class < size_classes; ++size_class) {
    job.lists.pieces.at(size_class) = carver.take<u64>(bounds.pieces.at(size_class) * WorkLists::piece_words);
  }
  job.lists.long_pieces = carver.take<u64>(2 * bounds.long_pieces * WorkLists::long_piece_words);
  job.lists.chunk_owners = carver.take<u32>(2 * bounds.chunks);
  job.digit_counts = carver.take(index_type(job.data.size), bounds.chunks << job.tuning.digit_bits);
  job.digit_parts = carver.take<u8>(bounds.long_pieces << job.tuning.digit_bits);
  job.coverage = carver.take<u64>(u64{gap_threads} * coverage_words);
  return carver.take<u64>(WorkLists::counter_words);
}

void plan_by_lengths(Plan& plan, const HostOrder& order, const SegmentedSortTuning& tuning,
                     const SegmentViews& segments, Columns<SortColumn>& columns) {
  const View data = columns.keys().in;
  for (SortColumn& column : columns) { bring_into_memory(plan, data, column); }
  const u32 home = std::ranges::all_of(columns, may_be_in_place) ? Home::output : Home::input;
  SegmentedSortJob job{order, tuning, segments, data, inputs_of(columns), outputs_of(columns), outputs_of(columns),
                       home};
  fit_tuning(plan.device(), job);
  job.lists.chunk_size = chunk_size_for(plan.device(), job.tuning, data.size);
  job.lists.limits = class_limits(job);
  const WorkBounds bounds = work_bounds(job);
  if (!has_few_segments(job) || !bounds.is_empty()) {
    job.lists.counters = carve(plan, [&](Carver& carver) {
      if (bounds.long_pieces != 0) { job.spare = take_spares(carver, columns, data.size); }
      return take_lists(carver, job, bounds);
    });
  }

  if (has_few_segments(job)) {
    plan_few(plan, job);
  } else {
    const bool may_copy = job.first_home != Home::output && segments.form != Segments::Form::uniform;
    may_copy ? plan_gaps(plan, job) : plan.clear(job.lists.counters);
    plan_classifying(plan, job);
  }
  plan_splitting(plan, job);
  for (std::size_t size_class = size_classes; size_class-- > 0;) { plan_whole(plan, job, size_class); }
}

void plan_segmented_sort(Plan& plan, const HostOrder& order, const SegmentViews& segments,
                         Columns<SortColumn>& columns) {
  const SegmentedSortTuning tuning =
      WithTuning<SegmentedSortTuning>::or_else(segmented_sort_tuning(plan.device(), sort_shape(order, columns)));
  check_tuning(plan, tuning);
  if (!plan_ranking(plan, order, tuning.ranks, segments, columns)) {
    plan_by_lengths(plan, order, tuning, segments, columns);
  }
}

}  // namespace

void segmented_sort(OnStream stream, std::string_view call, std::vector<SortColumn> given, const Segments& segments,
                    const SortOptions& options) {
  Plan plan{stream, call};
  Columns<SortColumn> columns(std::move(given));
  const HostOrder order = checked_order(call, columns.keys().in, options);
  check_columns(plan, columns);
  const SegmentViews views = checked_segments(plan, segments, columns.keys().in.size, {});
  for (const SortColumn& column : columns) {
    for_each_written(column, [&](const View& written) {
      require_apart(plan, views.begins, written);
      require_apart(plan, views.ends, written);
    });
  }
  plan_with_carried_values(plan, std::move(columns),
                           [&](Columns<SortColumn> carried) { plan_segmented_sort(plan, order, views, carried); });
  plan.run();
}

}  // namespace ptxx::algorithms
