// The CPU engine behind the simulated device: its memory, its loaded modules and their execution.
#pragma once

#include <ptxx/emit/module.hpp>
#include <ptxx/emit/profile.hpp>

#include <array>
#include <memory>
#include <span>

namespace ptxx::simulator {

/// How a machine behaves.
struct Settings {
  /// Chooses the order of blocks, warps and same-address atomics.
  u64 seed = 0;
  /// Whether to look for races and uninitialised values. Bounds, alignment and barriers are always checked.
  bool checks = true;
  /// The most blocks that run at once, and so the largest cooperative grid.
  u32 resident_blocks = 8;
  /// Whether launches are profiled, which slows them.
  bool profile = false;
};

/// The shape of one launch, which is not empty, and which the runtime has checked against the kernel and the device.
struct Shape {
  std::array<u32, 3> grid{1, 1, 1};
  std::array<u32, 3> block{1, 1, 1};
  /// All of the dynamic shared memory, the kernel's own included.
  u32 dynamic_shared_bytes = 0;
  bool cooperative = false;
  std::array<u32, 3> cluster{1, 1, 1};
  /// A kernel that waits for the previous one itself is checked against the earlier launches of this stream.
  u64 stream = 0;
};

/// A module made ready to run, with its own globals. It must not outlive its machine.
class Program;

/// Every call finishes before it returns, and calls must not overlap. A finding is a `fault` error, after which the
/// machine is still usable. Addresses are never reused, and no two machines share one.
class Machine {
 public:
  explicit Machine(const Settings& settings);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  /// Uninitialised global memory, aligned to 256 bytes. Throws `out_of_memory` if the host has too little.
  [[nodiscard]] u64 allocate(u64 bytes);
  /// Makes host memory reachable from kernels at its own address, until `release`.
  void map_host(std::span<std::byte> memory);
  void release(u64 address) noexcept;
  /// Whether the range is inside one live allocation.
  [[nodiscard]] bool owns(u64 address, u64 bytes) const;

  void write(u64 to, std::span<const std::byte> from);
  void read(u64 from, std::span<std::byte> to);
  void copy(u64 from, u64 to, u64 bytes);
  void fill(u64 to, u8 value, u64 bytes);

  /// Throws a `compile` error that names any instruction that is invalid or not implemented.
  [[nodiscard]] std::shared_ptr<Program> load(const emit::Module& module);
  /// The address of one of the program's global or constant variables, for `read` and `write`.
  [[nodiscard]] u64 address_of(const Program& program, std::string_view variable) const;
  /// Runs a kernel. `arguments[i]` points to the bytes of parameter i, a hidden status pointer included.
  void launch(const Program& program, std::string_view kernel, const Shape& shape,
              std::span<const void* const> arguments);
  /// Notes that the host has waited, so that no later kernel overlaps an earlier one. Copies and fills do so too.
  void drain();
  /// The profile of the latest launch that finished. It is empty unless `Settings::profile` is set.
  [[nodiscard]] const Profile& last_profile() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ptxx::simulator
