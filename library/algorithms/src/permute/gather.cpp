#include <algorithm>

#include "permute/direct.hpp"
#include "permute/grouped_gather.hpp"
#include "permute/locality.hpp"

namespace ptxx::algorithms {
namespace {

// No output overlaps the source, so plain memory can take the quicker path for data that stays as it is.
AnyValue read_unchanging(const DeviceView& source, const Value<u64>& place) {
  const std::optional<AnyPointer> memory = source.pointer();
  return memory ? AnyValue{memory->never_written()[place]} : source.read(place);
}

void gather_directly(const DeviceView& source, const DeviceView& indices, const DeviceView& out,
                     const std::optional<Global<u32>>& grouped, BadIndexError error, u32 items) {
  exit_if_grouped(grouped);
  const DeviceIndices checked{indices, indices.size(), source.size(), error};
  const DirectTile tile{checked, items};
  Items found;
  for (const IndexedPlace& index : tile.places()) {
    const auto read = [&] { return read_unchanging(source, index.place); };
    found.emplace_back(select(index.good, read, zero_of(source.element())));
  }
  tile.store(out, found);
  tile.report_bad_indices();
}

}  // namespace

void gather(OnStream stream, const View& source, const View& indices, const View& out, IndexOptions options) {
  Plan plan{stream, "gather"};
  plan.require_same_length(indices, "indices", out, "outputs");
  plan.require_usable({source, indices}, {out});
  const BadIndexError error{options, "gather: an index is outside the source"};
  const std::optional<Span<u32>> grouped = plan_grouped_gather(plan, source, indices, out, error);
  constexpr u32 bytes_for_thread = 32;
  const u32 most_items = std::clamp(bytes_for_thread / out.element.size(), 1U, PermuteTuning{}.items);
  const PermuteTuning tuning = permute_tuning(plan.device(), indices.size, most_items);
  plan.launch("gather", {.block = tuning.threads}, gather_directly, source, indices, out, grouped, error, tuning.items)
      .blocks(tiles_covering(indices.size, tuning.threads * tuning.items));
  plan.run();
}

}  // namespace ptxx::algorithms
