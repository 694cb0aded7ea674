// From traced instructions to the body of a function.
#pragma once

#include "builder/code.hpp"

namespace ptxx::detail {

// Positions in `Code`, in the order in which they will be printed.
using Sequence = Column<u32>;

// How often a register is written and read.
struct Count {
  u32 writes = 0;
  u32 reads = 0;
};
using Counts = Column<Count>;

// The instructions in their places, without those that no thread can reach. `names` counts the function's names.
Sequence reachable_steps(Code& code, std::size_t names);

// Drops what nothing uses, and reads copies' sources directly.
Counts simplify(Code& code, Sequence& sequence);

// Puts computations in an order that does not depend on how the C++ compiler ordered their operands.
void schedule(Code& code, const Counts& counts, Sequence& sequence);

// Unrolls each short `while_` that counts up to a limit. It adds labels to `names`.
void unroll_counting_loops(Code& code, const Counts& counts, Sequence& sequence, std::vector<std::string>& names);

// Moves short tests to the ends of their loops. Steps then share slots, so registers must have their numbers.
void rotate_loops(Code& code, Sequence& sequence, std::size_t names);

// A function's final instructions.
struct FinishedCode {
  Code code;
  Sequence sequence;
  // The lowest that they allow.
  PtxVersion version;
  // Whether they need the features that only `sm_90a` has.
  bool needs_sm_90a = false;
};

// Runs the passes, and declares the registers.
FinishedCode finish_code(Code code, emit::Function& function);

}  // namespace ptxx::detail
