// Small and bulk copies, and the groups in which threads wait for them.
#include "transfers/transfer.hpp"

#include <fmt/core.h>

namespace ptxx::simulator {
namespace {

u64 bulk_size(const Context& context, std::size_t source, u32 lane) {
  const u64 bytes = context.source(source, lane);
  if (bytes % bulk_unit != 0) {
    report(context, lane, "misaligned access", fmt::format("gives a size of {}, which is no multiple of 16,", bytes));
  }
  return bytes;
}

void copy_lane_in_bulk(const Context& context, u32 lane, u64 bytes) {
  const Step& step = *context.step;
  const auto form = static_cast<BulkForm>(step.variant);
  const bool stores = form == BulkForm::store;
  const Space origin = stores || form == BulkForm::send ? Space::shared : Space::global;
  const Place from = locate(context, lane, {origin, context.source(1, lane), bytes, bulk_unit, false});
  const auto start = [&](u64 to) {
    Transfer transfer{context, lane, stores ? Transfer::Completion::bulk_group : Transfer::Completion::barrier};
    if (step.combine != nullptr) { transfer.reduce_by(step.combine, step.access.element_bytes); }
    transfer.move(locate(context, lane, {step.access.space, to, bytes, bulk_unit, true}), from, bytes);
    return transfer;
  };
  if (form != BulkForm::send) { count_bulk_traffic(context, bytes); }
  if (stores) { return start(context.source(0, lane)).leave_in_group(); }
  for_each_receiver(context, lane, form == BulkForm::multicast ? std::optional{context.source(4, lane)} : std::nullopt,
                    context.source(0, lane), context.source(3, lane),
                    [&](u64 to, u64 barrier) { start(to).complete(barrier, bytes); });
}

std::vector<u32>& groups_of(const Context& context, u32 lane) {
  CopyGroups& groups = context.warp.groups[lane];
  switch (static_cast<GroupKind>(context.step->variant)) {
    case GroupKind::copies: return groups.copies;
    case GroupKind::matrices: return groups.matrices;
    default: return groups.bulk;
  }
}

}  // namespace

void copy_async(Context& context) {
  require_defined_sources(context);
  const u32 size = context.step->access.bytes();
  Places targets;
  Places origins;
  locate_lanes(context, true, targets);
  LaneMask reading = 0;
  for (const u32 lane : EachLane{context.lanes}) {
    const Place to = targets[lane];
    const u64 bytes = context.source(2, lane);
    if (bytes > size) {
      report(context, lane, "out-of-bounds access", fmt::format("copies {} bytes into {}", bytes, size));
    }
    const Transfer transfer{context, lane, Transfer::Completion::group};
    transfer.fill({to.region, to.offset + bytes}, size - bytes, 0);
    if (bytes == 0) { continue; }
    const Place from = locate(context, lane, {Space::global, context.source(1, lane), bytes, size, false});
    origins.set(lane, from);
    reading |= lane_bit(lane);
    transfer.move(to, from, bytes);
  }
  if (context.launch.settings.profile) { count_traffic(context, reading, origins, size); }
}

void copy_bulk(Context& context) {
  require_defined_sources(context);
  for (const u32 lane : EachLane{context.lanes}) {
    if (const u64 bytes = bulk_size(context, 2, lane); bytes != 0) { copy_lane_in_bulk(context, lane, bytes); }
  }
}

void prefetch_bulk(Context& context) {
  require_defined_sources(context);
  for (const u32 lane : EachLane{context.lanes}) {
    const u64 bytes = bulk_size(context, 1, lane);
    if (bytes != 0) {
      std::ignore = locate(context, lane, {Space::global, context.source(0, lane), bytes, bulk_unit, false});
    }
  }
}

void commit_group(Context& context) {
  if (!context.checked()) { return; }
  for (const u32 lane : EachLane{context.lanes}) { groups_of(context, lane).push_back(context.block.order.now); }
  context.warp.has_groups = true;
  ++context.block.order.now;
}

void wait_for_groups(Context& context) {
  constexpr std::array channels{Channel::copy, Channel::bulk_read, Channel::bulk_read, Channel::matrix};
  const auto kind = static_cast<GroupKind>(context.step->variant);
  const u64 unfinished = context.source(0, 0);
  for (const u32 lane : EachLane{context.lanes}) {
    std::vector<u32>& groups = groups_of(context, lane);
    if (groups.size() <= unfinished) { continue; }
    const auto end = groups.end() - static_cast<std::ptrdiff_t>(unfinished);
    // A warp multiplies matrices as one, under the name of its first lane.
    const u32 thread =
        context.warp.order.first_thread + (kind == GroupKind::matrices ? first_lane(context.lanes) : lane);
    Clock& known = context.warp.order.threads[lane].known;
    known.raise(channels[context.step->variant], thread, *(end - 1));
    if (kind == GroupKind::bulk) { known.raise(Channel::bulk_write, thread, *(end - 1)); }
    context.warp.order.knowing |= lane_bit(lane);
    if (kind != GroupKind::bulk_reads) { groups.erase(groups.begin(), end); }
  }
}

}  // namespace ptxx::simulator
