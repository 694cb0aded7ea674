// Kernel objects, and the ways to trace a body.
#include <ptxx/emit/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "builder/builder.hpp"

namespace ptxx {
namespace {

[[noreturn]] void refuse_configuration(Location where, std::string_view message) {
  throw Error(ErrorKind::configuration, fmt::format("{}: {}", detail::describe(where), message));
}

void check_kernel(std::string_view name, const KernelOptions& options, Location where) {
  detail::check_name(name, "a kernel", ErrorKind::configuration, where);
  constexpr i64 max_threads = 1024;
  constexpr i64 max_depth = 64;
  if (const std::optional<BlockShape>& block = options.block) {
    const auto within = [](i64 extent, i64 most) { return extent >= 1 && extent <= most; };
    if (!within(block->x, max_threads) || !within(block->y, max_threads) || !within(block->z, max_depth) ||
        !within(block->x * block->y * block->z, max_threads)) {
      refuse_configuration(where, fmt::format("kernel '{}' declares a block of {} x {} x {} threads; a block has 1 to "
                                              "{} threads, and at most {} in z",
                                              name, block->x, block->y, block->z, max_threads, max_depth));
    }
  } else if (options.min_blocks != 0 && options.max_threads == 0) {
    refuse_configuration(where, fmt::format("kernel '{}' sets .min_blocks, which needs .block or .max_threads", name));
  }
  if (options.max_threads > (options.block ? 0 : max_threads)) {
    refuse_configuration(
        where, fmt::format("kernel '{}' sets .max_threads to {}; the most is {}, and only without .block", name,
                           options.max_threads, max_threads));
  }
  if (options.max_registers != 0 && (options.max_registers < 16 || options.max_registers > 255)) {
    refuse_configuration(where, fmt::format("kernel '{}' sets .max_registers to {}, which is not from 16 to 255", name,
                                            options.max_registers));
  }
}

void trace_into(emit::Module& module, std::string_view name, const KernelOptions& options, detail::Body& body,
                Location where) {
  if (module.target < sm_75) {
    refuse_configuration(where, fmt::format("{} is too old; the oldest target is sm_75", module.target.name()));
  }
  if (std::ranges::count(module.functions, name, &emit::Function::name) != 0 ||
      std::ranges::count(module.variables, name, &emit::Variable::name) != 0) {
    refuse_configuration(where, fmt::format("the module already has something called '{}'; rename this kernel", name));
  }
  detail::Builder builder{module, name, options, where};
  body.trace();
  std::move(builder).finish();
}

std::string text_of(emit::Module& module) {
  module.version = std::max(module.version, emit::lowest_version(module));
  return emit::print(module);
}

}  // namespace

std::string detail::trace_to_ptx(std::string_view name, const KernelOptions& options, Target target, Body& body,
                                 Location where) {
  check_kernel(name, options, where);
  emit::Module module{.target = target};
  trace_into(module, name, options, body, where);
  return text_of(module);
}

KernelIdentity detail::trace_to_identity(Target target, Body& body, Location where) {
  emit::Module module{.target = target};
  Builder builder{module, {}, {.line_info = false}, where};
  body.trace();
  return std::move(builder).hash();
}

struct AnyKernel::State {
  std::string name;
  KernelOptions options;
  Location where;
  std::unique_ptr<detail::Body> body;
  std::mutex mutex;
  std::map<Target, std::string> texts;
};

AnyKernel::AnyKernel(Location where, std::string_view name, const KernelOptions& options,
                     std::unique_ptr<detail::Body> body)
    : state_(new State{std::string{name}, options, where, std::move(body)}) {
  check_kernel(name, options, where);
  static std::atomic<u64> kernels{0};
  identity_.low = ++kernels;
}

std::string_view AnyKernel::name() const { return state_->name; }

std::string AnyKernel::ptx(Target target) const {
  const std::scoped_lock lock{state_->mutex};
  auto text = state_->texts.find(target);
  if (text == state_->texts.end()) {
    std::string traced = detail::trace_to_ptx(state_->name, state_->options, target, *state_->body, state_->where);
    text = state_->texts.emplace(target, std::move(traced)).first;
  }
  return text->second;
}

std::string module_ptx(std::span<const AnyKernel> kernels, Target target) {
  emit::Module module{.target = target};
  for (const AnyKernel& each : kernels) {
    AnyKernel::State& state = *each.state_;
    const std::scoped_lock lock{state.mutex};
    trace_into(module, state.name, state.options, *state.body, state.where);
  }
  return text_of(module);
}

Target current_target(Location where) { return detail::Builder::current(where).module.target; }

u32 declared_block_size(std::string_view user, Location where) {
  const AtLine at{where};
  const detail::Builder& builder = detail::Builder::current();
  const std::optional<BlockShape>& block = builder.options.block;
  if (!block) {
    builder.refuse(fmt::format("{} must know the block's size; give the kernel one, as in {{.block = 256}}", user));
  }
  return static_cast<u32>(block->x * block->y * block->z);
}

void keep(const AnyValue& value, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  for (u32 index = 0; const Layout::Leaf& leaf : value.layout().leaves()) {
    builder.move(builder.fresh(leaf.scalar), detail::Builder::part(value, leaf.scalar, index++), detail::Effect::none);
    builder.code.instructions.back().text = static_cast<u32>(leaf.scalar);
  }
}

}  // namespace ptxx
