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

void check_cluster(std::string_view name, const BlockShape& cluster, Location where) {
  const auto within = [](i64 extent) { return extent >= 1 && extent <= max_cluster_blocks; };
  if (!within(cluster.x) || !within(cluster.y) || !within(cluster.z) || !within(cluster.x * cluster.y * cluster.z)) {
    refuse_configuration(
        where, fmt::format("kernel '{}' declares a cluster of {} x {} x {} blocks; a cluster has 1 to {}", name,
                           cluster.x, cluster.y, cluster.z, max_cluster_blocks));
  }
}

void check_kernel(std::string_view name, const KernelOptions& options, Location where) {
  detail::check_name(name, "a kernel", ErrorKind::configuration, where);
  if (options.cluster) { check_cluster(name, *options.cluster, where); }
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

// A module whose kernels' bodies stay in their flat form until they are printed.
class ModuleWriter final : emit::KernelBodies {
 public:
  explicit ModuleWriter(Target target) : module_{.target = target} {}

  void trace(std::string_view name, const KernelOptions& options, detail::Body& body, Location where) {
    if (module_.target < sm_75) {
      refuse_configuration(where, fmt::format("{} is too old; the oldest target is sm_75", module_.target.name()));
    }
    if (std::ranges::count(module_.functions, name, &emit::Function::name) != 0 ||
        std::ranges::count(module_.variables, name, &emit::Variable::name) != 0) {
      refuse_configuration(where,
                           fmt::format("the module already has something called '{}'; rename this kernel", name));
    }
    detail::Builder builder{module_, name, options, where};
    if (options.cluster) { builder.require_target(sm_90, "a cluster"); }
    body.trace();
    bodies_.push_back(std::move(builder).finish());
  }

  std::string text() && {
    // A device reports sm_90, and runs both.
    if (module_.target == sm_90 && std::ranges::any_of(bodies_, &detail::FinishedCode::needs_sm_90a)) {
      module_.target = sm_90a;
    }
    module_.version = std::max(module_.version, emit::lowest_version(module_));
    return emit::print(module_, *this);
  }

 private:
  [[nodiscard]] std::size_t size(std::size_t kernel) const override { return bodies_[kernel].sequence.size(); }

  // Instructions of one form reuse one object, whose operands then need no new memory.
  const emit::Instruction& statement(std::size_t kernel, std::size_t index) override {
    const detail::FinishedCode& body = bodies_[kernel];
    const detail::Step& step = body.code.steps[body.sequence[index]];
    const bool has_group = step.effect == detail::Effect::reads || step.effect == detail::Effect::writes;
    emit::Instruction& instruction = reused_.at((2 * step.slot_count + (has_group ? 1U : 0U)) % reused_.size());
    body.code.unflatten(step, instruction);
    return instruction;
  }

  emit::Module module_;
  std::vector<detail::FinishedCode> bodies_;
  std::array<emit::Instruction, 16> reused_;
};

}  // namespace

std::string detail::trace_to_ptx(std::string_view name, const KernelOptions& options, Target target, Body& body,
                                 Location where) {
  check_kernel(name, options, where);
  ModuleWriter writer{target};
  writer.trace(name, options, body, where);
  return std::move(writer).text();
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
  std::string copy;
  copy.reserve(text->second.size());
  emit::prefer_huge_pages(copy.data(), copy.capacity());
  copy += text->second;
  return copy;
}

std::string module_ptx(std::span<const AnyKernel> kernels, Target target) {
  ModuleWriter writer{target};
  for (const AnyKernel& each : kernels) {
    AnyKernel::State& state = *each.state_;
    const std::scoped_lock lock{state.mutex};
    writer.trace(state.name, state.options, *state.body, state.where);
  }
  return std::move(writer).text();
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
  detail::Builder::current().hash_result(value);
}

}  // namespace ptxx
