// A machine's allocations.
#pragma once

#include "memory/region.hpp"

#include <deque>
#include <map>

namespace ptxx::simulator {

class GlobalMemory;

struct ReleaseRegion {
  GlobalMemory* memory = nullptr;
  void operator()(const Region* region) const;
};

using OwnedRegion = std::unique_ptr<Region, ReleaseRegion>;

class GlobalMemory {
 public:
  explicit GlobalMemory(bool checked) : checked_(checked) {}

  Region& allocate(u64 bytes, std::string name = {});
  /// Memory that the simulator itself needs for a while.
  [[nodiscard]] OwnedRegion allocate_zeros(u64 bytes, std::string name);
  void map_host(std::span<std::byte> memory);
  void release(u64 address) noexcept;

  /// The live allocation that holds all of the range, or null.
  [[nodiscard]] Region* find(u64 address, u64 bytes);
  /// Says where an address is that `find` refuses, as in "at offset 68 of an allocation of 64 bytes".
  [[nodiscard]] std::string describe_stray(u64 address) const;

 private:
  struct Freed {
    u64 address;
    u64 bytes;
  };

  bool checked_;
  std::map<u64, Region> regions_;
  /// The latest ones, only to word a finding.
  std::deque<Freed> freed_;
};

/// As in "shared array 'tile' of 1024 bytes".
[[nodiscard]] std::string describe(const Region& region);
/// Says where an address is in relation to a region that does not hold all of an access.
[[nodiscard]] std::string describe_stray(const Region& region, u64 address);

}  // namespace ptxx::simulator
