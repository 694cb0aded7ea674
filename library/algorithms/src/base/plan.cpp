#include "base/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace ptxx::algorithms {
namespace {

// Whether this is the moment at which a lambda has been compiled in suspiciously many forms.
bool starts_to_look_endless(const Operator& lambda, Target target) {
  constexpr std::size_t many_forms = 16;
  static std::mutex mutex;
  static auto& forms = *new std::map<const void*, std::set<u64>>;
  const std::scoped_lock lock{mutex};
  std::set<u64>& seen = forms[lambda.site()];
  return seen.size() < many_forms && seen.insert(lambda.trace(target).identity.low).second && seen.size() == many_forms;
}

u64 bytes_for(const Plan& plan, Layout element, u64 count) {
  if (count > ~u64{0} / element.size()) {
    plan.fail(ErrorKind::out_of_memory, fmt::format("{} elements of scratch are more than any device has", count));
  }
  return count * element.size();
}

}  // namespace

Plan::Plan(OnStream stream, std::string_view name) : stream_(stream.stream), where_(stream.where), name_(name) {}

void Plan::fail(ErrorKind kind, std::string_view message) const {
  throw Error(kind, fmt::format("{}: {}", name_, message));
}

View Plan::scratch(Layout element, u64 count) {
  return View::of_memory(element, scratch_.emplace_back(stream_.allocate<std::byte>(bytes_for(*this, element, count))));
}

std::optional<View> Plan::optional_scratch(Layout element, u64 count) {
  std::optional<Buffer<std::byte>> buffer = stream_.try_allocate<std::byte>(bytes_for(*this, element, count));
  if (!buffer) { return std::nullopt; }
  return View::of_memory(element, scratch_.emplace_back(std::move(*buffer)));
}

Step& Plan::add_step(std::string_view name, const KernelOptions& options, const void* body) {
  Step& step = steps_.emplace_back(name, options, device().target, &memory_);
  // The library's text must not depend on where it was built.
  step.options_.line_info = false;
  constexpr std::size_t usual_arguments = 20;
  step.bound_.arguments.reserve(usual_arguments);
  Hasher& text = step.bound_.text;
  text.add(reinterpret_cast<std::uintptr_t>(body));
  text.add_text(name);
  const auto packed = [](const OptionalShape& shape) {
    return shape ? static_cast<u64>(shape->x ^ shape->y << 11 ^ shape->z << 22) : 0;
  };
  text.add(packed(options.block) ^ packed(options.cluster) << 32);
  text.add(u64{options.max_threads} ^ u64{options.max_registers} << 16 ^ u64{options.min_blocks} << 32 ^
           u64{options.contract} << 63);
  return step;
}

void Plan::clear(const AnySpan& memory) {
  steps_.emplace_back("", KernelOptions{}, device().target, &memory_).to_clear_ = memory;
}

void Plan::before_compiling(const Step& step) const {
  for (const Operator& lambda : step.bound_.lambdas) {
    lambda.require_repeatable(device().target, where_);
    if (starts_to_look_endless(lambda, device().target)) {
      fmt::print(stderr,
                 "ptxx: {}:{}: {} keeps compiling, because its lambda captures a value that changes; write argument(x) "
                 "in the lambda to pass x at run time\n",
                 where_.file, where_.line, name_);
    }
  }
}

u64 Plan::capacity(Step& step) const {
  if (!step.kernel_) { step.kernel_ = stream_.device().load({step.bound_.text.identity(), step.name_, step.ptx_}); }
  const BlockShape block = step.options_.block.value_or(BlockShape{1});
  const int resident = step.kernel_.resident_blocks(static_cast<u32>(block.x * block.y * block.z), step.shared_bytes_);
  return static_cast<u64>(resident) * device().multiprocessors;
}

void Plan::load_kernels() {
  const auto lacks_kernel = [](const Step& step) { return step.blocks_ != 0 && !step.kernel_; };
  std::vector<KernelRequest> requests;
  for (Step& step : steps_) {
    if (!lacks_kernel(step)) { continue; }
    // A user's lambda must stay on the calling thread.
    requests.push_back({step.bound_.text.identity(), step.name_, step.ptx_, step.bound_.lambdas.empty()});
  }
  if (requests.empty()) { return; }
  std::vector<LoadedKernel> kernels(requests.size());
  stream_.device().load(requests, kernels);
  for (auto kernel = kernels.begin(); Step & step : steps_) {
    if (lacks_kernel(step)) { step.kernel_ = std::move(*kernel++); }
  }
}

void Plan::run() {
  load_kernels();
  for (Step& step : steps_) {
    if (step.only_resident_ && step.blocks_ != 0) { step.blocks_ = std::clamp<u64>(capacity(step), 1, step.blocks_); }
    if (step.blocks_ > device().max_grid.x) {
      fail(ErrorKind::length, fmt::format("the input needs {} blocks, and a grid has at most {}; split it",
                                          step.blocks_, device().max_grid.x));
    }
  }
  for (const Step& step : steps_) {
    if (step.to_clear_) { stream_.fill_bytes(*step.to_clear_, 0); }
    if (step.blocks_ == 0) { continue; }
    stream_.launch(step.kernel_,
                   {.grid = step.blocks_, .shared_bytes = step.shared_bytes_, .cooperative = step.cooperative_},
                   step.bound_.arguments);
  }
}

}  // namespace ptxx::algorithms
