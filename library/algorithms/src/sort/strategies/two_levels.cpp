#include "sort/strategies/two_levels.hpp"

#include <algorithm>

namespace ptxx::algorithms {
namespace {

// A tile that is sorted in place must be written exactly where it was read, and that must be aligned.
std::optional<u32> aligning_skew(const SortJob& job, const TileFormat& format) {
  for (u32 skew = 0; skew < format.piece; ++skew) {
    const auto suits = [&](const SortColumn& column) {
      const u64 second_tile = column.out.memory.address() + u64{format.tile - skew} * column.out.element.size();
      return second_tile % bulk_alignment == 0 || !may_be_in_place(column);
    };
    if (std::ranges::all_of(job.columns, suits)) { return skew; }
  }
  return std::nullopt;
}

// The counts, and one more, must fit where a tile would have been, and in a finishing block's shared memory.
u32 most_counted_codes(const SortJob& job, const TileFormat& format) {
  if (shows_order(job.order, job.columns.has_values())) { return 0; }
  constexpr u32 word = sizeof(u32);
  const u32 key = size_of(job.order.key);
  return std::min(format.tile * std::min(key, word), capacity_of(job.tuning.finish) * std::max(key, word)) / word - 1;
}

struct TwoLevelScratch {
  HostTiles first;
  HostTiles second;
  HostLedger ledger;
  Columns<View> spare;
};

struct TwoLevelSizes {
  TileFormat format;
  u32 skew;
  u64 first_tiles;
  // The most that there can be.
  u64 second_tiles;
  u64 leaves;
};

// The first level's tiles lie in the output, and the second's in the alternate, as far as they fit.
TwoLevelScratch carve_two_levels(Carver& carver, const SortJob& job, const TwoLevelSizes& sizes) {
  const u32 tile = sizes.format.tile;
  const u64 numbers = u64{1} << sizes.format.bucket_bits;
  const auto borrowing = [&](const View& memory, u64 first_byte, u64 borrowed, u64 own) {
    const u64 skipped = first_byte - (memory.memory.address() + first_byte) % bulk_alignment;
    const AnySpan aligned =
        borrowed != 0 ? memory.memory.subspan(skipped, borrowed * tile * memory.element.size()) : AnySpan{};
    return TileMemory<View, u32>{View::of_memory(memory.element, aligned), carver.take(memory.element, own * tile),
                                 static_cast<u32>(borrowed)};
  };
  TwoLevelScratch scratch{{sizes.format}, {sizes.format}};
  for (const SortColumn& column : job.columns) {
    const u64 size = column.out.element.size();
    const u64 whole_tiles = std::max<u64>((job.size() + sizes.skew) / tile, 1) - 1;
    scratch.first.columns.push_back(borrowing(column.out, (tile - sizes.skew) * size, whole_tiles, 2));
    const u64 lent = column.alternate ? std::max<u64>(job.size() / tile, 1) - 1 : 0;
    scratch.second.columns.push_back(
        borrowing(column.alternate.value_or(column.out), bulk_alignment, lent, sizes.second_tiles - lent));
    scratch.spare.push_back(column.alternate.value_or(scratch.second.columns.back().own));
  }
  scratch.first.bounds = carver.take<u32>(sizes.first_tiles * numbers);
  scratch.second.bounds = carver.take<u32>(sizes.second_tiles * numbers);
  const u64 pitch = tiles_covering(sizes.first_tiles, 8) * 8;
  const Scalar code = KeyOrder{job.order.key}.code_type();
  scratch.ledger = {carver.take<u32>(static_cast<u32>(Tally::count)),
                    carver.take<u64>(numbers),
                    carver.take(code, (numbers + 1) * BucketMap::stored_size(sizes.format.bucket_bits)),
                    carver.take<u32>(2 * numbers * pitch),
                    carver.take<u32>(sizes.second_tiles * SecondTile::words),
                    carver.take<u32>(sizes.leaves * Leaf::words),
                    carver.take<u32>(sizes.leaves),
                    carver.take<u32>(2 * sizes.leaves),
                    static_cast<u32>(pitch),
                    sizes.skew};
  return scratch;
}

}  // namespace

bool plan_two_levels(Plan& plan, const SortJob& job) {
  // Pieces and slots are counted in 32 bits.
  constexpr u64 most_records = u64{3} << 29;
  const SortTuning& tuning = job.tuning;
  const Columns<View> inputs = job.inputs();
  const Columns<View> outputs = job.outputs();
  const TileFormat format = TileFormat::of(outputs, tuning.group.threads, tuning.group.items, tuning.bucket_bits);
  const std::optional<u32> skew = aligning_skew(job, format);
  if (!skew || job.size() > most_records) { return false; }

  const u32 capacity = capacity_of(tuning.finish);
  const PlanningShape planning{tuning.sample.items,
                               tuning.samples_per_bucket,
                               capacity * tuning.even_load / 100,
                               capacity * tuning.uneven_load / 100,
                               2 * capacity,
                               most_counted_codes(job, format)};
  const u64 numbers = u64{1} << format.bucket_bits;
  const u64 first_tiles = tiles_covering(job.size() + *skew, format.tile);
  // Each boundary between two runs adds one piece at most.
  const u64 most_pieces = first_tiles * (format.pieces_per_tile() + numbers);
  const u64 second_tiles = most_pieces / format.pieces_per_tile() + numbers;
  const TwoLevelSizes sizes{format, *skew, first_tiles, second_tiles,
                            numbers * numbers + second_tiles + job.size() / planning.part_size};
  const std::optional carved =
      carve_if_possible(plan, [&](Carver& carver) { return carve_two_levels(carver, job, sizes); });
  if (!carved) { return false; }
  const TwoLevelScratch& scratch = *carved;

  const u32 seed = next_sample_seed();
  const u32 copies = outputs.has_values() || !job.order.is_by_whole_keys() ? 0 : tuning.counter_copies;
  const u64 likely_leaves = most_pieces * format.piece / planning.uneven_load + 2 * numbers;
  plan.launch("sort_survey", {.block = tuning.sample.threads}, survey_keys, job.order, inputs, scratch.ledger,
              tuning.fan_out, tuning.fan_out * tuning.samples_per_bucket, seed, tuning.sample.items, format.bucket_bits)
      .blocks(1);
  plan.launch("sort_group_input", kernel_options(tuning.group), group_input, job.order, inputs, scratch.first,
              scratch.ledger, tuning.group.items, copies)
      .blocks(first_tiles);
  plan.launch("sort_plan", kernel_options(tuning.sample), plan_second_level, job.order, scratch.first, scratch.second,
              scratch.ledger, seed, planning)
      .blocks(numbers - 1);
  plan.launch("sort_group_again", kernel_options(tuning.group), group_again, job.order, scratch.first, scratch.second,
              scratch.ledger, tuning.group.items, copies, planning.most_counted_codes != 0)
      .blocks(second_tiles);
  plan.launch("sort_finish", kernel_options(tuning.finish), finish_leaves, job.order, scratch.second, outputs,
              scratch.ledger, tuning.finish.items, copies, planning.most_counted_codes)
      .blocks(likely_leaves);
  plan.launch("sort_finish_large", kernel_options(tuning.large_finish), finish_large_leaves, job.order, scratch.second,
              outputs, scratch.ledger, tuning.large_finish.items)
      .blocks(plan.device().multiprocessors);
  plan.launch("sort_extents", {.block = tuning.sample.threads}, sort_unsorted_extents, job.order, outputs,
              scratch.spare, scratch.ledger)
      .blocks(u64{2} * plan.device().multiprocessors);
  return true;
}

}  // namespace ptxx::algorithms
