#pragma once

#include "code/kernel.hpp"

#include <ptxx/emit/profile.hpp>

#include <span>

namespace ptxx::simulator {

/// Sums the counts of a kernel's sites by source line.
[[nodiscard]] Profile make_profile(const Kernel& kernel, std::span<const Counts> counts);

}  // namespace ptxx::simulator
