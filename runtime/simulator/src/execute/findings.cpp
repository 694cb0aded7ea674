#include "execute/findings.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

namespace ptxx::simulator {
namespace {

constexpr std::size_t max_waits_described = 6;

/// Threads that wait at one place, and the first of them.
struct Wait {
  std::string first_thread;
  std::string_view verb;
  u32 threads = 0;
};

}  // namespace

std::string describe_site(const Kernel& kernel, u32 site) {
  const auto& [function, instruction] = kernel.sites[site];
  const std::string ptx = fmt::format("PTX line {}: {}", instruction->line, emit::print(*instruction, *function));
  const auto [file, line] = instruction->location;
  if (file == 0 || file > kernel.module->files.size()) { return fmt::format("({})", ptx); }
  return fmt::format("{}:{} ({})", kernel.module->files[file - 1], line, ptx);
}

std::string describe_thread(const Shape& shape, u64 block, u32 thread) {
  const auto [x, y, z] = position_in(shape.block, thread);
  const auto [block_x, block_y, block_z] = position_in(shape.grid, block);
  return fmt::format("thread ({},{},{}) of block ({},{},{})", x, y, z, block_x, block_y, block_z);
}

std::string describe_thread(const Context& context, u32 lane) {
  return describe_thread(context.launch.shape, context.block.index, context.warp.index * warp_size + lane);
}

void report(const Launch& launch, std::string_view kind, std::string_view details) {
  throw Error(ErrorKind::fault, fmt::format("{} in '{}': {} [simulator seed {}]", kind, launch.kernel.function->name,
                                            details, launch.settings.seed));
}

void report(const Context& context, u32 lane, std::string_view kind, std::string_view action) {
  report(context.launch, kind,
         fmt::format("{} {} at {}", describe_thread(context, lane), action,
                     describe_site(context.launch.kernel, context.step->site)));
}

void report_undefined(const Context& context, LaneMask lanes, std::string_view use) {
  report(context, first_lane(lanes), "uninitialised value", fmt::format("uses an uninitialised value {}", use));
}

void report_deadlock(Launch& launch, std::span<Block* const> blocks) {
  std::map<u32, Wait> waits;
  bool spins = false;
  bool gathers = false;
  for (Block* block : blocks) {
    for (Warp& warp : block->warps) {
      const auto add = [&](u32 step, LaneMask lanes, std::string_view verb) {
        const std::string thread = describe_thread({launch, *block, warp}, first_lane(lanes));
        waits.try_emplace(launch.kernel.steps[step].site, Wait{thread, verb}).first->second.threads +=
            count_lanes(lanes);
      };
      for (const Path& path : warp.ready) { add(path.step, path.lanes, "spinning on memory that nothing changes"); }
      for_each_alike(warp.stopped_at, warp.gathering | warp.at_barrier,
                     [&](LaneMask lanes) { add(warp.stopped_at[first_lane(lanes)], lanes, "waiting"); });
      spins = spins || !warp.ready.empty();
      gathers = gathers || warp.gathering != 0;
    }
  }
  std::string details = "no running thread can go on";
  std::size_t described = 0;
  for (const auto& [site, wait] : waits) {
    if (++described > max_waits_described) { break; }
    details += fmt::format("; {} and {} more are {} at {}", wait.first_thread, wait.threads - 1, wait.verb,
                           describe_site(launch.kernel, site));
  }
  if (spins && volume_of(launch.shape.grid) > launch.settings.resident_blocks) {
    details += "; a block may wait only for one that is known to have started";
  }
  const std::string_view stuck = gathers ? "deadlock at a divergent warp operation" : "deadlock at a divergent barrier";
  report(launch, spins ? "deadlock" : stuck, details);
}

}  // namespace ptxx::simulator
