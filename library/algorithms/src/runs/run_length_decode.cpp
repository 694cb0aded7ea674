#include <ptxx/algorithms/runs/run_length.hpp>

#include <algorithm>

#include "runs/expansion.hpp"

namespace ptxx::algorithms {
namespace {

// `runs` is a zip of values and lengths.
void find_run_ends(const MarkedChain& chain, const DeviceView& runs, const DeviceView& ends) {
  find_ends(chain, runs.size(), ends, [&](const Value<u64>& run) { return checked_length(runs.read(run)[1], run); });
}

void repeat_values(const DeviceView& runs, Global<u64> ends, const DeviceView& out, const DeviceView& count, u32 rows) {
  const Value total = total_slots(ends, runs.size());
  if_ (global_index() == 0) {
    require_room(out, total);
    count.write(0, total);
  }
  expand(ends, runs.size(), min(total, out.size()), rows, [&](const std::vector<Slot>& slots) {
    Items values;
    for (const Slot& slot : slots) { values.push_back(runs.read(slot.range)[0]); }
    for (u32 row = 0; row < rows; ++row) {
      if_ (slots[row].exists) { out.write(slots[row].number, values[row]); }
    }
  });
}

}  // namespace

void run_length_decode(OnStream stream, const View& values, const View& lengths, const View& out, const View& count) {
  Plan plan{stream, "run_length_decode"};
  plan.require_same_length(values, "values", lengths, "lengths");
  plan.require_one_element(count, "count");
  plan.require_usable({values, lengths}, {out, count});
  const View runs = View::zip(Layout::tuple(std::array{values.element, lengths.element}), {values, lengths});
  const View ends = plan.scratch(Scalar::u64, runs.size);
  launch_marked(plan, "find_run_ends", ends_shape(plan, lengths), Scalar::u64, find_run_ends, runs, ends);
  constexpr u32 thread_bytes = 64;
  const u32 rows = std::clamp(thread_bytes / values.element.size(), 1U, 8U);
  plan.launch("repeat_values", {.block = expansion_threads}, repeat_values, runs, Span<u64>{ends.memory}, out, count,
              rows)
      .resident_blocks(std::max<u64>(tiles_covering(out.size, expansion_threads * rows), 1));
  plan.run();
}

}  // namespace ptxx::algorithms
