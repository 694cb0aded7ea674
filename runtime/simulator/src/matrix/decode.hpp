// Decodes the instructions of tensor cores.
#pragma once

#include "decode/builder.hpp"

namespace ptxx::simulator {

/// Decodes the instruction and returns true, if it is a matrix instruction or converts an 8-bit float.
bool decode_matrix(Builder& builder);

/// The registers that a function's `wgmma` instructions use while they run.
class WatchedRegisters {
 public:
  explicit WatchedRegisters(const emit::Function& function);

  /// Adds steps that check the instruction's uses of them.
  void add_checks(Builder& builder, const emit::Instruction& instruction) const;

 private:
  /// A small number for each.
  std::unordered_map<u64, u32> numbers_;
};

}  // namespace ptxx::simulator
