#include "bench/harness.hpp"

#include <ptxx/algorithms/segmented_sort/segmented_sort.hpp>

namespace ptxx::bench {
namespace {

using peers::SegmentShape;
using Kind = SegmentShape::Kind;

constexpr u32 large = 1 << 26;

struct Row {
  SegmentShape shape;
  bool has_values = false;
  u32 count = large;
  Distribution distribution = Distribution::uniform;
  double target = 0;
};

template <class Key>
Comparison comparison_for(Trial& trial, const Row& row) {
  const Span<Key> keys = trial.input<Key>(row.count, {row.distribution});
  const Span<u32> offsets = trial.input(peers::segment_offsets(row.shape, row.count));
  const Outputs<Key> out = trial.outputs<Key>(row.count);
  // A sort may take a further 35% of its input.
  Comparison comparison{
      .bytes = 2 * keys.size_bytes() + offsets.size_bytes(), .target = row.target, .scratch_share = 0.4};
  if (row.has_values) {
    const Span<u32> values = trial.input<u32>(row.count);
    const Outputs<u32> out_values = trial.outputs<u32>(row.count);
    comparison.bytes += 2 * values.size_bytes();
    comparison.ptxx = [=](Stream& stream) {
      segmented_sort_pairs(stream, keys, values, Segments{offsets}, out.ours, out_values.ours);
    };
    comparison.peer = peers::segmented_sort_pairs(keys, values, offsets, out.theirs, out_values.theirs);
  } else {
    comparison.ptxx = [=](Stream& stream) { segmented_sort(stream, keys, Segments{offsets}, out.ours); };
    comparison.peer = peers::segmented_sort(keys, offsets, out.theirs);
  }
  return comparison;
}

template <class Key>
std::string row_name(const Row& row) {
  return fmt::format("segmented_sort/{}{}/{}, {}/{}", name_of(scalar_of<Key>), row.has_values ? "+u32" : "",
                     name_of(row.shape), name_of(row.distribution), size_name(row.count));
}

template <class Key>
void add(const Row& row) {
  add_row(row_name<Key>(row), [=](Trial& trial) { trial.compare(comparison_for<Key>(trial, row)); });
}

void add_rows() {
  constexpr std::array key_targets{1.3, 3.0, 50.0, 10.0, 4.0, 2.2, 28.0, 6.0};
  constexpr std::array pair_targets{1.3, 3.0, 40.0, 9.0, 2.6, 2.2, 24.0, 5.0};
  for (std::size_t index = 0; index < peers::segment_shapes.size(); ++index) {
    add<u32>({.shape = peers::segment_shapes.at(index), .target = key_targets.at(index)});
    add<u32>({.shape = peers::segment_shapes.at(index), .has_values = true, .target = pair_targets.at(index)});
  }
  constexpr u32 medium = 20'000'000;
  for (const SegmentShape shape : peers::segment_shapes) {
    add<u64>({shape, false, medium});
    add<f32>({shape, false, medium, Distribution::normal});
    for (const Distribution distribution : {Distribution::zipf, Distribution::few_distinct, Distribution::sorted}) {
      add<u32>({shape, false, medium, distribution});
    }
  }
  for (const u32 count : {1000U, 100'000U}) {
    for (const u32 longest : {16U, 8192U}) { add<u32>({{Kind::up_to, longest}, false, count}); }
  }
}

using Tuning = SegmentedSortTuning;

// Sweeps one member of the usual tuning.
void add_block_sweep(SegmentShape shape, const std::vector<SortBlock>& blocks, SortBlock& (*member)(Tuning&)) {
  for (const bool has_values : {false, true}) {
    const Row row{shape, has_values};
    add_sweep(row_name<u32>(row), [=](Trial& trial) {
      const Comparison comparison = comparison_for<u32>(trial, row);
      Tuning tuning = segmented_sort_tuning(trial.stream().device().properties(), {large, 4, has_values ? 4U : 0U});
      std::vector<Variant> variants;
      for (const SortBlock& block : blocks) {
        member(tuning) = block;
        variants.push_back({fmt::format("{} x {}, {} blocks", block.threads, block.items, block.per_multiprocessor),
                            [=](Stream& stream) {
                              const WithTuning chosen{tuning};
                              comparison.ptxx(stream);
                            }});
      }
      trial.sweep(variants, comparison);
    });
  }
}

void add_sweeps() {
  add_block_sweep({Kind::up_to, 256}, {{256, 8, 4}, {256, 8, 5}, {256, 8, 6}, {256, 11, 4}, {512, 8, 3}, {128, 11, 8}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.packed; });
  add_block_sweep({Kind::fixed, 1024}, {{64, 17, 16}, {128, 9, 8}, {128, 9, 12}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.whole.front(); });
  add_block_sweep({Kind::fixed, 131072}, {{512, 17, 2}, {512, 17, 3}, {384, 23, 3}, {384, 23, 4}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.whole.back(); });
  add_block_sweep({Kind::fixed, 1 << 20}, {{512, 12, 2}, {512, 16, 2}, {512, 20, 2}, {256, 16, 4}, {384, 20, 2}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.split; });
}

const Rows segmented_sort_rows{[] {
  add_rows();
  add_sweeps();
}};

}  // namespace
}  // namespace ptxx::bench
