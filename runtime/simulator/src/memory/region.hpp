// One allocation or array: its bytes, and what the checks know about them.
#pragma once

#include "races/history.hpp"

#include <cstdlib>
#include <span>
#include <string>

namespace ptxx::simulator {

/// What a byte holds. A run of defined bytes reads as all ones.
enum class ByteState : u8 {
  untouched = 0,   ///< Nothing has been stored here, or only padding.
  poisoned = 1,    ///< A kernel stored an uninitialised value here.
  defined = 0xff,  ///< A value.
};

class Region {
 public:
  /// Uninitialised memory. Throws `out_of_memory`.
  Region(Space its_space, u64 its_address, u64 bytes, bool checked, std::string its_name = {});
  /// The host's memory, at its own address. The host may write it unseen, so all of it counts as defined.
  explicit Region(std::span<std::byte> host);

  /// Makes all of it uninitialised.
  void forget();
  void mark(u64 offset, u64 bytes, ByteState state) const;
  void write(u64 offset, std::span<const std::byte> from) const;
  void fill(u64 offset, u64 bytes, u8 value) const;
  /// Copies bytes with their states.
  void copy_from(const Region& source, u64 from, u64 to, u64 bytes);

  [[nodiscard]] bool holds(u64 offset, u64 bytes) const { return offset <= size && bytes <= size - offset; }

  Space space;
  /// In its own space.
  u64 address;
  u64 size;
  /// For shared memory, the rank of its block in the cluster.
  u32 rank = 0;
  std::byte* data;
  /// Null where definedness is not tracked.
  ByteState* states = nullptr;
  /// The variable's name, if it is one.
  std::string name;
  History history;
  /// Who first stored an uninitialised value here in the latest launch that did, and that launch's number.
  std::string poisoner;
  u64 poisoned_in_launch = 0;

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }  // NOLINT(*-no-malloc): pairs with calloc
  };
  std::unique_ptr<std::byte, Free> storage_;
};

}  // namespace ptxx::simulator
