#include <ptxx/algorithms/runs/run_length.hpp>

#include "runs/expansion.hpp"
#include "select/row_writer.hpp"

namespace ptxx::algorithms {
namespace {

// `runs` is a zip of values and lengths.
Ranges ranges_of_runs(const DeviceView& runs) {
  return {runs, [](const AnyValue& run) { return length_or_zero(run[1]); }};
}

void find_run_ends(const MarkedChain& chain, const DeviceView& runs, Global<u64> ends) {
  find_ends(chain, ranges_of_runs(runs), ends, [](const std::vector<NumberedRange>& own) {
    for (const NumberedRange& run : own) { check_length(run.record[1], run.number); }
  });
}

// A small value stands for its run, and a large one is read again for each copy.
void repeat_values(const DeviceView& runs, Global<u64> ends, const DeviceView& out, const DeviceView& count) {
  const Ranges ranges = ranges_of_runs(runs);
  const Value total = total_slots(ranges, ends);
  if_ (global_index() == 0) { write_length(out, count, total); }
  const Layout value = runs.element().members().front().layout;
  const bool is_small = value.size() <= max_access_bytes;
  const auto describe = [&](const AnyValue& run, const Value<u64>& number, const Value<u64>& /*first_slot*/) {
    return is_small ? AnyValue{run[0]} : AnyValue{number};
  };
  const auto write = [&](const std::vector<Slot>& slots) {
    const RowWriter writer{out, slots.front().number};
    for (u32 row = 0; row < slots.size(); ++row) {
      const AnyValue& run = slots[row].range;
      if_ (slots[row].exists) { writer.write(row * warp_size, is_small ? run : AnyValue{runs.read(run)[0]}); }
    }
  };
  expand(ranges, ends, min(total, out.size()),
         {is_small ? value : Layout{Scalar::u64}, describe, is_small ? 4U : 1U, write});
}

}  // namespace

void run_length_decode(OnStream stream, const View& values, const View& lengths, const View& out, const View& count) {
  Plan plan{stream, "run_length_decode"};
  plan.require_same_length(values, "values", lengths, "lengths");
  plan.require_one_element(count, "count");
  plan.require_usable({values, lengths}, {out, count});
  const View runs = View::zip(Layout::tuple(std::array{values.element, lengths.element}), {values, lengths});
  const Span<u64> ends = group_ends(plan, runs.size);
  launch_marked(plan, "find_run_ends", ends_shape(plan, lengths, sizeof(u64)), Scalar::u64, find_run_ends, runs, ends);
  plan.launch("repeat_values", {.block = expansion_threads}, repeat_values, runs, ends, out, count)
      .blocks(expansion_blocks(plan.device(), runs.size, out.size));
  plan.run();
}

}  // namespace ptxx::algorithms
