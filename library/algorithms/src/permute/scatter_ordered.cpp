// Scatters that combine in the order of the input: a stable sort by index, and then a tree over each index's run.
#include <ptxx/algorithms/sort/radix_sort.hpp>

#include <bit>

#include "permute/direct.hpp"
#include "permute/scatter.hpp"

namespace ptxx::algorithms {
namespace {

// The partial results that one thread combines at each level of the tree.
constexpr u32 fold_width = 64;

// Positions that have no good index get the output's length as their key, and so sort last.
void copy_records(const DeviceView& values, const DeviceView& indices, const DeviceView& keys,
                  const DeviceView& partials, Value<u64> out_size) {
  const Value position = global_index();
  if_ (position >= keys.size()) { exit_(); }
  if_ (position < min(values.size(), indices.size())) {
    const Value place = convert<u64>(indices.read(position));
    keys.write(position, min(place, out_size));
    partials.write(position, values.read(position));
  } else {
    keys.write(position, out_size);
    partials.write(position, zero_of(partials.element()));
  }
}

void report_bad_indices(const DeviceView& values, const DeviceView& indices, Value<u64> out_size, BadIndexError error) {
  const DeviceIndices checked = scatter_indices(values, indices, out_size, error);
  DirectTile{checked, 1}.report_bad_indices();
}

// Before a level, the head of a run and each multiple of `spacing` hold the combination of their run up to the next
// multiple. After it the same is true of a spacing `fold_width` times as wide. The last level updates the output.
void fold_level(const DeviceView& keys, const AnyPointer& partials, const DeviceView& out,
                const DeviceOperator& function, Value<u64> spacing, bool last) {
  const Combine op = function.combine();
  const Value position = global_index();
  if_ (position >= keys.size()) { exit_(); }
  const AnyValue key = keys.read(position);
  const Value<u64> next_spacing = spacing * fold_width;
  const Value<bool> continues_a_run = (position & (next_spacing - 1)) != 0 && keys.read(position - 1) == key;
  if_ (continues_a_run || key >= out.size()) { exit_(); }

  AnyVar total = partials[position];
  const Value<u64> end = min((position | (next_spacing - 1)) + 1, keys.size());
  for (const Value next : range((position | (spacing - 1)) + 1, end, spacing, {.unroll = false})) {
    if_ (keys.read(next) != key) { break_(); }
    total = op(total, partials[next]);
  }
  if (last) {
    const AnyValue before = convert(out.read(key), partials.element());
    out.write(key, op(before, total));
  } else {
    partials[position] = total;
  }
}

}  // namespace

// Only scratch memory changes until `plan` runs, so a failure on the way leaves no trace.
void plan_ordered_scatter(OnStream stream, Plan& plan, const ScatterCall& call, const Operator& op) {
  const u64 count = call.indices.size;
  const auto key_bits = static_cast<u32>(std::bit_width(call.out.size));
  const View keys = plan.scratch(key_bits <= 32 ? Scalar::u32 : Scalar::u64, count);
  const View partials = plan.scratch(accumulator_for(call.out.element), count);
  const u32 threads = permute_tuning(plan.device(), count).threads;
  const u64 blocks = tiles_covering(count, threads);

  Plan copy{stream, "scatter_reduce"};
  copy.launch("scatter_copy", {.block = threads}, copy_records, call.values, call.indices, keys, partials,
              call.out.size)
      .blocks(blocks);
  copy.run();
  radix_sort(stream, "scatter_reduce", {SortColumn::in_place(keys), SortColumn::in_place(partials)},
             {.end_bit = key_bits});

  if (call.error.message != nullptr) {
    plan.launch("scatter_check", {.block = threads}, report_bad_indices, call.values, call.indices, call.out.size,
                call.error)
        .blocks(blocks);
  }
  for (u64 spacing = 1; spacing == 1 || spacing < count; spacing *= fold_width) {
    plan.launch("scatter_fold", {.block = threads}, fold_level, keys, partials, call.out, op, spacing,
                spacing * fold_width >= count)
        .blocks(blocks);
  }
}

}  // namespace ptxx::algorithms
