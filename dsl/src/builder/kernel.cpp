// Kernel objects, and the ways to trace a body.
#include <ptxx/emit/text.hpp>

#include <fmt/format.h>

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
  if (!emit::is_valid_name(name) || name.starts_with('$')) {
    refuse_configuration(where, fmt::format("{:?} cannot name a kernel; use ASCII letters, digits and underscores, "
                                            "and no word that PTX reserves",
                                            name));
  }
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
  } else if (options.min_blocks != 0) {
    refuse_configuration(where, fmt::format("kernel '{}' sets .min_blocks, which needs .block too", name));
  }
}

}  // namespace

std::string detail::trace_to_ptx(std::string_view name, const KernelOptions& options, Target target, Body& body,
                                 Location where) {
  check_kernel(name, options, where);
  if (target < sm_75) {
    refuse_configuration(where, fmt::format("{} is too old; the oldest target is sm_75", target.name()));
  }
  Builder builder{name, options, target, where};
  body.trace();
  return emit::print(std::move(builder).finish());
}

KernelIdentity detail::trace_to_identity(Target target, Body& body, Location where) {
  Builder builder{{}, {.line_info = false}, target, where};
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
