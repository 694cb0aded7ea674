#include "core/device_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::runtime {
namespace {

constexpr std::size_t remembered_occupancies = 64;

ParameterType type_of_parameter(const emit::Variable& parameter) {
  using Kind = ParameterType::Kind;
  const auto bytes = static_cast<u32>(parameter.size_in_bytes());
  if (parameter.count) { return {Kind::structure, bytes}; }
  switch (emit::kind_of(parameter.type)) {
    case emit::TypeKind::floating: return {Kind::floating, bytes};
    case emit::TypeKind::signed_integer: return {Kind::signed_integer, bytes};
    case emit::TypeKind::unsigned_integer: return {Kind::unsigned_integer, bytes};
    default: return {Kind::unknown, bytes};
  }
}

u64 next_kernel_serial() {
  static std::atomic<u64> last = 0;
  return ++last;
}

}  // namespace

std::string show_size(Dimensions size) {
  return size.y == 1 && size.z == 1 ? fmt::format("{}", size.x) : fmt::format("{} x {} x {}", size.x, size.y, size.z);
}

std::optional<Dimensions> directive_size(const emit::Function& function, std::string_view name) {
  const auto found = std::ranges::find(function.directives, name, &emit::Directive::name);
  if (found == function.directives.end()) { return std::nullopt; }
  std::vector<u32> values = found->values;
  values.resize(3, 1);
  return Dimensions{values[0], values[1], values[2]};
}

Kernel::Kernel(DeviceState& owner, std::shared_ptr<Program> code, NativeKernel native, const emit::Function* text)
    : NativeKernel(std::move(native)), device(&owner), program(std::move(code)), serial(next_kernel_serial()) {
  if (text != nullptr) {
    needs = text->needs;
    own_block = directive_size(*text, "reqntid");
    own_cluster = directive_size(*text, "reqnctapercluster");
    requires_cluster = directive_size(*text, "explicitcluster").has_value();
    parameters.resize(text->parameters.size());
    std::ranges::transform(text->parameters, parameters.begin(), type_of_parameter);
  }
  if (records_errors()) {
    if (parameters.empty() || parameters.back().bytes != sizeof(u64)) {
      throw Error(ErrorKind::compile,
                  fmt::format("'{}' lists data errors, so its last parameter must be the status pointer", name));
    }
    parameters.pop_back();
  }
  max_threads = static_cast<u32>(owner.backend().attribute(*this, AttributeCode::max_threads_per_block));
  static_shared_bytes = static_cast<u32>(owner.backend().attribute(*this, AttributeCode::shared_memory_size));
}

void Kernel::refuse_launch(const std::string& reason) const {
  throw Error(ErrorKind::configuration, fmt::format("launch of '{}': {}", name, reason));
}

Dimensions Kernel::checked_block(const std::optional<Dimensions>& given) const {
  if (!given && !own_block) { refuse_launch("the kernel declares no block size, so the launch must give .block"); }
  const Dimensions block = given ? *given : own_block.value_or(Dimensions{});
  if (own_block && block != *own_block) {
    refuse_launch(fmt::format("a block of {} differs from the kernel's own {}; leave .block out", show_size(block),
                              show_size(*own_block)));
  }
  const Dimensions limit = device->properties().max_block;
  if (!fits_within(block, limit) || volume_of(block) == 0 || volume_of(block) > max_threads) {
    refuse_launch(fmt::format("a block of {} threads cannot run; this kernel takes 1 to {}, within {}",
                              show_size(block), max_threads, show_size(limit)));
  }
  return block;
}

Launch Kernel::plan(const LaunchOptions& options, std::span<const LaunchArgument> arguments) const {
  require_arguments(arguments);
  const DeviceProperties& limits = device->properties();
  const Dimensions block = checked_block(options.block);
  if (!fits_within(options.grid, limits.max_grid)) {
    refuse_launch(fmt::format("a grid of {} blocks is larger than the device's {}; loop over the work instead",
                              show_size(options.grid), show_size(limits.max_grid)));
  }
  const u64 dynamic_bytes = u64{needs.dynamic_shared_bytes} + options.shared_bytes.value;
  if (dynamic_bytes + static_shared_bytes > limits.shared_bytes_per_block) {
    refuse_launch(fmt::format("a block needs {} bytes of shared memory, {} of them from .shared_bytes, but {} has {}",
                              dynamic_bytes + static_shared_bytes, options.shared_bytes.value, limits.name,
                              limits.shared_bytes_per_block));
  }
  const std::optional<Dimensions> cluster = checked_cluster(options.cluster);
  if (cluster) { require_whole_clusters(options.grid, *cluster); }
  const bool cooperative = needs.cooperative || options.cooperative;
  if (cooperative) {
    const u64 most = static_cast<u64>(resident_clusters(options)) * volume_of(cluster.value_or(Dimensions{}));
    if (volume_of(options.grid) > most) {
      refuse_launch(fmt::format("a cooperative grid of {} blocks must be resident at once, but only {} fit",
                                show_size(options.grid), most));
    }
  }
  return {options.grid, block, static_cast<u32>(dynamic_bytes), cooperative, cluster};
}

int Kernel::resident_blocks(u32 block_threads, u32 shared_bytes) const {
  if (block_threads == 0) {
    throw Error(ErrorKind::configuration, fmt::format("resident_blocks of '{}': a block needs a thread", name));
  }
  const u64 dynamic_bytes = u64{needs.dynamic_shared_bytes} + shared_bytes;
  if (block_threads > max_threads ||
      dynamic_bytes + static_shared_bytes > device->properties().shared_bytes_per_block) {
    return 0;
  }
  const std::scoped_lock lock{mutex_};
  for (const Occupancy& known : occupancies_) {
    if (known.block_threads == block_threads && known.shared_bytes == shared_bytes) { return known.blocks; }
  }
  const int blocks = device->backend().resident_blocks(*this, block_threads, static_cast<u32>(dynamic_bytes));
  if (occupancies_.size() == remembered_occupancies) { occupancies_.clear(); }
  occupancies_.push_back({block_threads, shared_bytes, blocks});
  return blocks;
}

}  // namespace ptxx::runtime
