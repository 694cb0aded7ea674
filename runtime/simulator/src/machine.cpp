#include <ptxx/simulator/machine.hpp>

#include "execute/state.hpp"
#include "profile.hpp"
#include "program.hpp"

#include <ptxx/emit/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace ptxx::simulator {
namespace {

constexpr std::size_t max_earlier_launches = 4;
constexpr u64 workspace_bytes = 8;

Region& region_for(GlobalMemory& memory, u64 address, u64 bytes, std::string_view verb) {
  Region* region = memory.find(address, bytes);
  if (region == nullptr) {
    throw Error(ErrorKind::fault, fmt::format("out-of-bounds access: the host {} {} bytes {}", verb, bytes,
                                              memory.describe_stray(address)));
  }
  return *region;
}

void require_unpoisoned(const Region& region, u64 offset, u64 bytes) {
  if (region.states == nullptr) { return; }
  const void* found = std::memchr(region.states + offset, static_cast<int>(ByteState::poisoned), bytes);
  if (found == nullptr) { return; }
  throw Error(ErrorKind::fault,
              fmt::format("uninitialised value downloaded from offset {} of {}: {}",
                          static_cast<const ByteState*>(found) - region.states, describe(region), region.poisoner));
}

u32 thread_bits_of(const Shape& shape) {
  return static_cast<u32>(std::bit_width(std::max<u64>(volume_of(shape.block), warp_size) - 1));
}

Region pack_arguments(const Kernel& kernel, std::span<const void* const> arguments) {
  const std::vector<Parameter>& parameters = kernel.parameters;
  if (arguments.size() != parameters.size()) {
    throw Error(ErrorKind::type, fmt::format("launch of '{}': it takes {} arguments, not {}", kernel.function->name,
                                             parameters.size(), arguments.size()));
  }
  Region packed{Space::parameter, 0, parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes,
                false};
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    packed.write(parameters[index].offset, {static_cast<const std::byte*>(arguments[index]), parameters[index].bytes});
  }
  return packed;
}

/// Keeps what the next launch could overlap. If this one let it start before waiting, that is the earlier ones too.
void remember(const Launch& launch, EarlierLaunches& earlier) {
  if (!launch.lets_next_start_early) { earlier.clear(); }
  if (launch.accessed.empty()) { return; }
  if (earlier.size() == max_earlier_launches) { earlier.pop_front(); }
  earlier.push_back({launch.kernel.function->name, launch.lets_next_start});
  for (const auto& region : launch.accessed) { earlier.back().histories[region->address] = std::move(region->history); }
}

}  // namespace

struct Machine::State {
  Settings settings;
  GlobalMemory memory{settings.checks};
  Random random{settings.seed};
  u64 launches = 0;
  Profile profile{};
  EarlierLaunches earlier{};
  /// The stream of those.
  u64 stream = 0;
};

Machine::Machine(const Settings& settings) : state_(std::make_unique<State>(State{settings})) {}

Machine::~Machine() = default;

u64 Machine::allocate(u64 bytes) { return state_->memory.allocate(bytes).address; }
void Machine::map_host(std::span<std::byte> memory) { state_->memory.map_host(memory); }
void Machine::release(u64 address) noexcept {
  state_->memory.release(address);
  for (EarlierLaunch& earlier : state_->earlier) { earlier.histories.erase(address); }
}
void Machine::drain() { state_->earlier.clear(); }
bool Machine::owns(u64 address, u64 bytes) const { return state_->memory.find(address, bytes) != nullptr; }

void Machine::write(u64 to, std::span<const std::byte> from) {
  if (from.empty()) { return; }
  drain();
  const Region& region = region_for(state_->memory, to, from.size(), "writes");
  region.write(to - region.address, from);
}

void Machine::read(u64 from, std::span<std::byte> to) {
  if (to.empty()) { return; }
  drain();
  const Region& region = region_for(state_->memory, from, to.size(), "reads");
  require_unpoisoned(region, from - region.address, to.size());
  std::memmove(to.data(), region.data + (from - region.address), to.size());
}

void Machine::copy(u64 from, u64 to, u64 bytes) {
  if (bytes == 0) { return; }
  drain();
  const Region& source = region_for(state_->memory, from, bytes, "reads");
  Region& target = region_for(state_->memory, to, bytes, "writes");
  if (target.states == nullptr) { require_unpoisoned(source, from - source.address, bytes); }
  target.copy_from(source, from - source.address, to - target.address, bytes);
}

void Machine::fill(u64 to, u8 value, u64 bytes) {
  if (bytes == 0) { return; }
  drain();
  const Region& region = region_for(state_->memory, to, bytes, "writes");
  region.fill(to - region.address, bytes, value);
}

std::shared_ptr<Program> Machine::load(const emit::Module& module) {
  return std::make_shared<Program>(module, state_->memory);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): addresses mean something only on their machine
u64 Machine::address_of(const Program& program, std::string_view variable) const {
  return program.address_of(variable);
}

void Machine::launch(const Program& program, std::string_view kernel, const Shape& shape,
                     std::span<const void* const> arguments) {
  const Kernel& code = program.kernel(kernel);
  if (state_->settings.checks && volume_of(shape.grid) > u64{1} << (32 - thread_bits_of(shape))) {
    throw Error(ErrorKind::configuration,
                fmt::format("launch of '{}': the checks can follow at most 2^32 threads; use a smaller grid, or turn "
                            "them off",
                            kernel));
  }
  if (std::exchange(state_->stream, shape.stream) != shape.stream || !code.function->needs.overlaps_previous) {
    drain();
  }
  OwnedRegion workspace;
  if (shape.cooperative) { workspace = state_->memory.allocate_zeros(workspace_bytes, "grid barrier"); }
  Launch launch{.kernel = code,
                .settings = state_->settings,
                .shape = shape,
                .memory = state_->memory,
                .constants = program.constants(),
                .parameters = pack_arguments(code, arguments),
                .random = state_->random,
                .number = ++state_->launches,
                .workspace = workspace ? workspace->address : 0,
                .earlier = state_->earlier,
                .order = {.thread_bits = thread_bits_of(shape)}};
  run(launch);
  remember(launch, state_->earlier);
  if (state_->settings.profile) { state_->profile = make_profile(code, launch.counts); }
}

const Profile& Machine::last_profile() const { return state_->profile; }

}  // namespace ptxx::simulator
