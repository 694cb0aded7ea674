#include "bench/wide.hpp"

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
  u64 offset = 0;
  u64 seed = 1;
  bool is_in_place = false;
};

template <class Key>
Comparison comparison_for(Trial& trial, const Row& row) {
  const Span<Key> keys = trial.input<Key>(row.count, {.distribution = row.distribution, .seed = row.seed}, row.offset);
  const Span<u32> values = trial.input<u32>(row.has_values ? row.count : 0);
  const Span<u32> offsets = trial.input(peers::segment_offsets(row.shape, row.count));
  const Outputs<Key> out = trial.outputs<Key>(row.count, 0, row.offset);
  const Outputs<u32> out_values = row.has_values ? trial.outputs<u32>(row.count) : Outputs<u32>{};
  const auto call = [=](Stream& stream) {
    const Span<Key> from = row.is_in_place ? out.ours : keys;
    if (!row.has_values) return segmented_sort(stream, from, Segments{offsets}, out.ours);
    segmented_sort_pairs(stream, from, row.is_in_place ? out_values.ours : values, Segments{offsets}, out.ours,
                         out_values.ours);
  };
  const auto reset = [=](Stream& stream) {
    if (row.is_in_place) stream.copy(keys, out.ours);
    if (row.is_in_place && row.has_values) stream.copy(values, out_values.ours);
  };
  // A sort may take a further 35% of its input.
  return {.bytes = 2 * (keys.size_bytes() + values.size_bytes()) + offsets.size_bytes(),
          .target = row.target,
          .ptxx = call,
          .peer = row.has_values ? peers::segmented_sort_pairs(keys, values, offsets, out.theirs, out_values.theirs)
                                 : peers::segmented_sort(keys, offsets, out.theirs),
          .reset = reset,
          .scratch_share = 0.4};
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
  for (const u32 count : {16'000U, 600'000U}) {
    const SegmentShape shape{Kind::up_to, 8192};
    add<u32>({shape, false, count, Distribution::zipf});
    add<f32>({shape, false, count, Distribution::zipf});
    add<u32>({shape, true, count, Distribution::zipf});
    add<u64>({shape, true, count, Distribution::zipf});
  }
  add<u32>({{Kind::fixed, 1024}, true, 100'000, Distribution::zipf});
  add<u64>({{Kind::fixed, 1024}, true, 100'000, Distribution::zipf});
  add<f32>({{Kind::fixed, 100}, false, 700'000, Distribution::morton});
  for (const u32 count : {30U, 1000U, 4000U, 8000U, 100'000U}) {
    for (const u32 longest : {16U, 64U, 8192U}) { add<u32>({{Kind::up_to, longest}, false, count}); }
  }
}

template <class Key>
void add_wide_case(bool has_values, bool is_in_place) {
  std::vector<SegmentShape> shapes{peers::segment_shapes.begin(), peers::segment_shapes.end()};
  shapes.insert(shapes.end(), {{Kind::fixed, 3}, {Kind::up_to, 64}, {Kind::fixed, 100}, {Kind::up_to, 30'000}});
  // The peer takes seconds for more, and reads the numbers of segments back.
  WideCase description{fmt::format("segmented_sort/{}{}/{}", name_of(scalar_of<Key>), has_values ? "+u32" : "",
                                   is_in_place ? "in place" : "out of place"),
                       30'000'000,
                       {peers::sort_distributions.begin(), peers::sort_distributions.end()},
                       {},
                       true};
  for (const SegmentShape shape : shapes) description.choices.push_back(name_of(shape));
  add_wide(description, [=](Trial& trial, const Draw& draw) {
    return comparison_for<Key>(trial, {shapes.at(draw.choice), has_values, static_cast<u32>(draw.size),
                                       draw.pattern.distribution, 0, draw.offset, draw.pattern.seed, is_in_place});
  });
}

void add_wide_cases() {
  for (const bool has_values : {false, true}) {
    for (const bool is_in_place : {false, true}) {
      add_wide_case<u32>(has_values, is_in_place);
      add_wide_case<u64>(has_values, is_in_place);
      add_wide_case<f32>(has_values, is_in_place);
    }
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
  add_block_sweep({Kind::up_to, 256}, {{128, 16, 4}, {128, 16, 6}, {128, 16, 8}, {128, 8, 8}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.classify; });
  add_block_sweep({Kind::fixed, 1024}, {{64, 17, 16}, {128, 9, 8}, {128, 9, 12}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.whole.front(); });
  add_block_sweep({Kind::fixed, 131072}, {{512, 17, 2}, {512, 17, 3}, {384, 23, 3}, {384, 23, 4}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.whole[2]; });
  add_block_sweep({Kind::fixed, 1 << 20}, {{512, 12, 2}, {512, 16, 2}, {512, 20, 2}, {256, 16, 4}, {384, 20, 2}},
                  [](Tuning& tuning) -> SortBlock& { return tuning.split; });
}

const Rows segmented_sort_rows{[] {
  add_rows();
  add_wide_cases();
  add_sweeps();
}};

}  // namespace
}  // namespace ptxx::bench
