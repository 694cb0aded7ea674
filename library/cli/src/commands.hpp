// What the command can do. Each function prints to standard output, or throws.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <optional>
#include <string>
#include <vector>

namespace ptxx::cli {

void show_devices();
void list_primitives();

struct DumpOptions {
  /// None means all.
  std::vector<std::string> primitives;
  /// The default is `u32`, or `u8` for the codecs.
  std::optional<std::string> type;
  std::string target = "sm_90";
  u64 size = u64{1} << 24;
  /// Where to write a file for each primitive, instead of printing.
  std::optional<std::string> folder;
};

void dump(const DumpOptions& options);

struct InspectOptions {
  /// "-" is standard input.
  std::string path;
  /// The default is all.
  std::optional<std::string> kernel;
  /// The threads in a block, for the occupancy of kernels that leave that open.
  u32 block = 256;
};

void inspect(const InspectOptions& options);

}  // namespace ptxx::cli
