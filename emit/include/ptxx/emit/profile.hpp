// What one launch did, by source line. The simulator measures it, and the runtime hands it to users.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <string>
#include <vector>

namespace ptxx {

/// The work of some instructions.
struct Counts {
  /// Instructions issued to a warp, and the lanes that they ran on. Divergence takes their ratio below 32.
  u64 warp_instructions = 0;
  u64 thread_instructions = 0;
  /// Branches that warps ran, and those at which their lanes parted.
  u64 branches = 0;
  u64 divergent_branches = 0;
  /// Warps' accesses to global memory, and the 32-byte sectors that they touched.
  u64 global_requests = 0;
  u64 global_sectors = 0;
  /// Warps' accesses to shared memory, and the further passes that bank conflicts cost them.
  u64 shared_requests = 0;
  u64 bank_conflicts = 0;

  Counts& operator+=(const Counts& other);
  friend bool operator==(const Counts&, const Counts&) = default;
};

/// The work of one line of C++, or of one line of PTX that has no `.loc`, in which case `file` is empty.
struct ProfileLine {
  std::string file;
  u32 line = 0;
  Counts counts;
};

/// The work of one launch.
struct Profile {
  std::string kernel;
  Counts total;
  /// The lines that ran, ordered by file and line.
  std::vector<ProfileLine> lines;

  /// A table with a row for each line.
  [[nodiscard]] std::string table() const;
};

}  // namespace ptxx
