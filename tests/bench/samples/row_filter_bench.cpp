// The row filter sample beside an interpreter of the same filters on the GPU.
#include "bench/peers/samples.hpp"
#include "bench/samples/orders.hpp"

namespace ptxx::bench {
namespace {

void compare_with_interpreter(Trial& trial, const std::string& text, u64 rows) {
  const Orders orders{trial, rows};
  const samples::Filter filter = samples::parse_filter(text, orders.table);
  const auto mask = trial.outputs<u32>(samples::parts_for(rows, 32));
  const u64 bytes = mask.ours.size_bytes() + rows * samples::bytes_read(filter, orders.table);
  std::vector<peers::samples::Step> steps;
  for (const auto& [action, column, number] : filter) { steps.push_back({action, orders.arrays[column], number}); }
  const samples::RowFilter compiled{filter, orders.table};
  trial.compare({bytes, 2, [&](Stream& stream) { compiled(stream, rows, mask.ours); },
                 peers::samples::interpret_filter(steps, rows, mask.theirs)});
}

const Rows filter_rows{[] {
  for (const NamedFilter& filter : filters) {
    for (const u64 rows : {1'000'003U, 100'000'007U}) {
      add_row(fmt::format("sample/row filter/{}/{}", filter.name, rows),
              [=](Trial& trial) { compare_with_interpreter(trial, filter.text, rows); });
    }
  }
}};

}  // namespace
}  // namespace ptxx::bench
