// Lets a kernel start while the one before it in the stream ends. Below sm_90 these trace nothing.
#pragma once

#include <ptxx/dsl/location.hpp>

namespace ptxx {

/// Makes this kernel one that may start early, and waits until the previous kernel has ended and its writes are
/// visible. Every block must call it, and before it may touch nothing that earlier kernels still write or read.
void wait_for_previous_kernel(Location where = Location::current());

/// Lets the next kernel start once every block has called this or ended, if that kernel waits for this one itself.
void allow_next_kernel(Location where = Location::current());

}  // namespace ptxx
