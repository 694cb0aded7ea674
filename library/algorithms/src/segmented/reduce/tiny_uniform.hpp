// Uniform segments that are so short that a thread holds several.
#pragma once

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// Each length is a kernel of its own, which streams as `transform` does.
void launch_tiny_uniform(Plan& plan, const View& in, const SegmentViews& segments, const View& out, const Operator& op,
                         std::optional<HostValue> initial);

}  // namespace ptxx::algorithms
