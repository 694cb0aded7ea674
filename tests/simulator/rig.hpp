// Runs a few lines of PTX on a machine of their own.
#pragma once

#include <ptxx/simulator/machine.hpp>

#include <string>
#include <vector>

namespace ptxx::simulator::test {

/// The body of a kernel, and how to launch it.
///
/// The body starts with %t, %b and %g holding its thread, block and global index; %data, %own, %flag and %fresh the
/// addresses of 1024 zeros, of element %g of them, of 64 more zeros, and of 1024 uninitialised words; and %s and %mine
/// the addresses of the shared array `tile` of 256 words and of its element %t. It may use %r0-9, %d0-9, %p0-9, %h0-9,
/// %f0-9 and %q0-1, which are 32-bit, 64-bit, predicate, 16-bit, `f32` and 128-bit registers.
struct Snippet {
  std::string body;
  u32 threads = 32;
  u32 blocks = 1;
  /// Text that comes before the kernel.
  std::string declarations{};
  u32 cluster = 1;
  std::string target = "sm_90";
};

inline constexpr u32 data_words = 1024;

class Rig {
 public:
  explicit Rig(const Settings& settings = {}) : machine(settings) {}

  /// Returns the words at %data. Those at %fresh are downloaded too.
  std::vector<u32> run(const Snippet& snippet);
  /// The message of the error that running throws, or "".
  std::string finding(const Snippet& snippet);

  u64 upload(const std::vector<u32>& words);
  std::vector<u32> download(u64 address, std::size_t words);
  /// Launches a kernel whose parameters are all addresses.
  void launch(const Program& program, std::string_view kernel, const Shape& shape, const std::vector<u64>& addresses);

  Machine machine;
};

[[nodiscard]] std::string module_text(const Snippet& snippet);

}  // namespace ptxx::simulator::test
