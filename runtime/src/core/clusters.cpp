// Which clusters a kernel may be launched in, and how many of them a device holds.
#include "core/device_state.hpp"

#include <fmt/core.h>

namespace ptxx::runtime {

std::optional<Dimensions> Kernel::checked_cluster(const std::optional<Dimensions>& given) const {
  if (given && own_cluster && *given != *own_cluster) {
    refuse_launch(fmt::format("a cluster of {} differs from the kernel's own {}; leave .cluster out", show_size(*given),
                              show_size(*own_cluster)));
  }
  const std::optional<Dimensions> cluster = given ? given : own_cluster;
  if (!cluster) {
    if (requires_cluster) { refuse_launch("the kernel is .explicitcluster, so the launch must give .cluster"); }
    return std::nullopt;
  }
  const DeviceProperties& limits = device->properties();
  if (limits.target < sm_90) {
    refuse_launch(fmt::format("clusters need sm_90 or later, and {} is {}", limits.name, limits.target.name()));
  }
  constexpr u32 most = 16;
  if (!fits_within(*cluster, {most, most, most}) || volume_of(*cluster) == 0 || volume_of(*cluster) > most) {
    refuse_launch(fmt::format("a cluster has 1 to {} blocks, not {}", most, show_size(*cluster)));
  }
  return cluster;
}

void Kernel::require_whole_clusters(Dimensions grid, Dimensions cluster) const {
  if (grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0) { return; }
  refuse_launch(fmt::format("a grid of {} blocks is no whole number of clusters of {}; round it up", show_size(grid),
                            show_size(cluster)));
}

int Kernel::resident_clusters(const LaunchOptions& options) const {
  const Dimensions block = checked_block(options.block);
  const std::optional<Dimensions> cluster = checked_cluster(options.cluster);
  const int each = resident_blocks(static_cast<u32>(volume_of(block)), options.shared_bytes.value);
  if (!cluster || each == 0) { return each * static_cast<int>(device->properties().multiprocessors); }
  return device->backend().resident_clusters(*this,
                                             {.grid = *cluster,
                                              .block = block,
                                              .shared_bytes = needs.dynamic_shared_bytes + options.shared_bytes.value,
                                              .cluster = cluster});
}

}  // namespace ptxx::runtime
