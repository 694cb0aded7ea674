// Kernels run in turn here. On a GPU, one that calls `griddepcontrol.wait` may start while earlier ones still run.
#pragma once

#include "races/history.hpp"

#include <deque>
#include <map>
#include <string>

namespace ptxx::simulator {

/// What a launch did to global memory, kept while the next one could overlap it.
struct EarlierLaunch {
  std::string kernel;
  /// Whether it let the next kernel start. Otherwise its blocks have ended by then, and only its writes may be late.
  bool lets_next_start = false;
  /// Under the addresses of the allocations.
  std::map<u64, History> histories{};
};

/// The latest comes last.
using EarlierLaunches = std::deque<EarlierLaunch>;

/// What `griddepcontrol.wait` learns.
inline constexpr u32 earlier_launches_ticket = 1;

}  // namespace ptxx::simulator
