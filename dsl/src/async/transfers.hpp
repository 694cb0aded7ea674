// What asynchronous copies and their barriers share.
#pragma once

#include <ptxx/dsl/async/bulk.hpp>

#include <fmt/core.h>

#include "constructs/access.hpp"

namespace ptxx::detail::plain {

inline emit::Operand memory_operand(const AnyPointer& pointer) { return address_operand(pointer.address()); }

// An instruction that is being put together. `name` is the user's call, for the error if the target lacks it.
struct Intrinsic {
  std::string_view name;
  Mnemonic mnemonic;
  std::vector<emit::Operand> operands;

  // Makes it deliver to the blocks of a mask.
  Intrinsic& multicast(const Value<u32>& blocks);
  // Makes it combine elements. Throws if the hardware cannot.
  Intrinsic& reducing(BulkReduction reduction, Layout element);
  // Adds the hint of the global memory that it accesses, which is the last operand.
  Intrinsic& hinted(const Address& global);
  void trace() const;
};

// Throws unless a copy goes between these spaces, into writable memory.
void check_direction(std::string_view call, const Address& to, Space target, const Address& from, Space origin);

}  // namespace ptxx::detail::plain
