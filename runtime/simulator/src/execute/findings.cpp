#include "execute/findings.hpp"

#include "execute/handlers.hpp"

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

std::string_view verb_of(const Record& record, bool past) {
  switch (record.channel) {
    case Channel::thread: return record.writes ? (past ? "wrote it" : "writes it") : (past ? "read it" : "reads it");
    case Channel::read_only: return past ? "read it as never written" : "reads it as never written";
    case Channel::matrix: return "multiplies it asynchronously";
    default: return record.writes ? "copies asynchronously into it" : "copies asynchronously from it";
  }
}

}  // namespace

std::string describe_site(const Kernel& kernel, u32 site) {
  const auto& [function, instruction] = kernel.sites[site];
  const std::string ptx = fmt::format("PTX line {}: {}", instruction->line, emit::print(*instruction, *function));
  const auto [file, line] = instruction->location;
  if (file == 0 || file > kernel.module->files.size()) { return fmt::format("({})", ptx); }
  return fmt::format("{}:{} ({})", kernel.module->files[file - 1], line, ptx);
}

std::string describe_block(const Shape& shape, u64 block) {
  const auto [x, y, z] = position_of_block(shape, block);
  return fmt::format("block ({},{},{})", x, y, z);
}

std::string describe_thread(const Shape& shape, u64 block, u32 thread) {
  const auto [x, y, z] = position_in(shape.block, thread);
  return fmt::format("thread ({},{},{}) of {}", x, y, z, describe_block(shape, block));
}

std::string describe_access(const Launch& launch, const Record& record, bool past) {
  const u32 bits = launch.order.thread_bits;
  return fmt::format("{} {} at {}", describe_thread(launch.shape, record.thread >> bits, record.thread % (1U << bits)),
                     verb_of(record, past), describe_site(launch.kernel, record.site));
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
      for (const Path& path : warp.ready) {
        const bool waits_for_cluster = launch.kernel.steps[path.step].handler == wait_at_cluster_barrier;
        add(path.step, path.lanes, waits_for_cluster ? "waiting" : "spinning on memory that nothing changes");
      }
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
