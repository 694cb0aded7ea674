#include "groups.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "warps.hpp"

namespace ptxx::collectives {

Value<u32> rank_in(Group group) { return group == Group::warp ? Value<u32>{lane_index()} : Value<u32>{thread_index()}; }

Value<u32> threads_in(Group group) { return group == Group::warp ? warp::lane_count() : Value<u32>{block_size()}; }

u32 most_threads_in(Group group, std::string_view user) {
  const u32 threads = declared_block_size(user);
  return group == Group::warp ? std::min(threads, warp_size) : threads;
}

void sync_group(Group group) { group == Group::warp ? sync_warp() : sync_block(); }

Value<bool> sync_group_all(Group group, const Value<bool>& condition) {
  if (group == Group::block) { return sync_block_all(condition); }
  sync_warp();
  return vote_all(condition);
}

AnyPointer shared_by(Group group, Layout element, u32 count) {
  if (group == Group::block) { return shared(element, count); }
  sync_warp();
  return shared(element, std::size_t{count} * warp_count("a warp's shared memory")) + warp_index() * count;
}

void require_one_each(const Items& items, const Items& others, std::string_view call, std::string_view each) {
  if (items.size() != others.size()) { throw_trace_error(fmt::format("{} needs one {}", call, each)); }
}

void require_integers(const Items& items, std::string_view what) {
  for (const AnyValue& item : items) {
    if (!item.layout().is_scalar() || is_float(item.layout().scalar())) {
      throw_trace_error(fmt::format("{} must be integers, not {}; write convert<T>(x)", what, item.layout().name()));
    }
  }
}

}  // namespace ptxx::collectives
