// Memory that a stream lends to primitives.
#pragma once

#include <ptxx/runtime/span.hpp>

namespace ptxx {

/// A stream's standing memory for blocks to talk through, which lets a primitive be one launch with nothing to clear.
/// Ask for it again for each launch.
struct Workspace {
  /// Zero when the kernel starts. The kernel must leave them zero.
  Span<u32> counters;
  /// Each is only ever written as `tag << 32 | payload`. None carries this call's tag yet.
  Span<u64> words;
  /// Zero only from `Stream::self_tagging_workspace`.
  u32 tag = 0;
};

}  // namespace ptxx
