#include "memory/global_memory.hpp"

#include <fmt/core.h>

#include <atomic>

namespace ptxx::simulator {
namespace {

/// Allocations lie this far apart, so that no 32-bit offset leads from one into another.
constexpr u64 allocation_gap = u64{1} << 33;
/// Above the host's addresses and the generic windows.
constexpr u64 first_allocation = u64{1} << 52;
constexpr std::size_t max_freed_remembered = 4096;

u64 reserve_addresses(u64 bytes) {
  static std::atomic<u64> next{first_allocation};
  // The odd 256 keeps code from relying on more alignment than a GPU gives.
  return next.fetch_add((bytes / allocation_gap + 2) * allocation_gap) + 256;
}

}  // namespace

Region& GlobalMemory::allocate(u64 bytes, std::string name) {
  Region region{Space::global, 0, bytes, checked_, std::move(name)};
  const u64 address = region.address = reserve_addresses(bytes);
  return regions_.emplace(address, std::move(region)).first->second;
}

OwnedRegion GlobalMemory::allocate_zeros(u64 bytes, std::string name) {
  OwnedRegion region{&allocate(bytes, std::move(name)), {this}};
  region->fill(0, bytes, 0);
  return region;
}

void ReleaseRegion::operator()(const Region* region) const { memory->release(region->address); }

void GlobalMemory::map_host(std::span<std::byte> memory) {
  regions_.insert_or_assign(reinterpret_cast<u64>(memory.data()), Region{memory});
}

void GlobalMemory::release(u64 address) noexcept {
  const auto found = regions_.find(address);
  if (found == regions_.end()) { return; }
  const Freed freed{address, found->second.size};
  regions_.erase(found);
  if (freed_.size() == max_freed_remembered) { freed_.pop_front(); }
  freed_.push_back(freed);
}

Region* GlobalMemory::find(u64 address, u64 bytes) {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) { return nullptr; }
  Region& region = std::prev(after)->second;
  return region.holds(address - region.address, bytes) ? &region : nullptr;
}

std::string GlobalMemory::describe_stray(u64 address) const {
  for (const Freed& freed : freed_) {
    if (address - freed.address < freed.bytes) {
      return fmt::format("at offset {} of an allocation of {} bytes that was freed (use after free)",
                         address - freed.address, freed.bytes);
    }
  }
  constexpr u64 reach = allocation_gap / 2;
  for (const auto& [start, region] : regions_) {
    if (address - start + reach < region.size + 2 * reach) { return simulator::describe_stray(region, address); }
  }
  return fmt::format("at address {:#x}, which is in no live allocation", address);
}

std::string describe(const Region& region) {
  if (region.space == Space::parameter) { return fmt::format("the kernel's {} bytes of parameters", region.size); }
  if (region.space == Space::local) {
    return fmt::format("the thread's {} bytes of local memory", region.size / warp_size);
  }
  if (region.name.empty()) {
    return fmt::format("{} of {} bytes", region.space == Space::shared ? "dynamic shared memory" : "an allocation",
                       region.size);
  }
  return fmt::format("{} '{}' of {} bytes", region.space == Space::shared ? "shared array" : "variable", region.name,
                     region.size);
}

std::string describe_stray(const Region& region, u64 address) {
  return fmt::format("at offset {} of {}", static_cast<i64>(address - region.address), describe(region));
}

}  // namespace ptxx::simulator
