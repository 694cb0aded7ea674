// Launching kernels.
#include "api/access.hpp"

#include <algorithm>

namespace ptxx {
namespace runtime {
namespace {

/// Pointers to the arguments' bytes, with room for the status pointer. Most launches need no heap for them.
class ArgumentPointers {
 public:
  ArgumentPointers(std::span<const LaunchArgument> arguments, const u64* status) {
    const std::size_t count = arguments.size() + (status != nullptr ? 1 : 0);
    if (count > few_.size()) { many_.resize(count); }
    pointers_ = {many_.empty() ? few_.data() : many_.data(), count};
    std::ranges::transform(arguments, pointers_.begin(), &LaunchArgument::data);
    if (status != nullptr) { pointers_.back() = status; }
  }
  ArgumentPointers(const ArgumentPointers&) = delete;
  ArgumentPointers& operator=(const ArgumentPointers&) = delete;
  ~ArgumentPointers() = default;

  [[nodiscard]] std::span<const void* const> get() const noexcept { return pointers_; }

 private:
  std::array<const void*, 24> few_;
  std::vector<const void*> many_;
  std::span<const void*> pointers_;
};

void run_launch(StreamState& stream, const SharedKernel& kernel, Launch launch,
                std::span<const LaunchArgument> arguments) {
  const Submission submission{stream, "launch"};
  for (const LaunchArgument& argument : arguments) { submission.use(argument); }
  if (volume_of(launch.grid) == 0) { return; }
  const auto start = [&](u64 status) {
    const ArgumentPointers pointers{arguments, kernel->records_errors() ? &status : nullptr};
    launch.arguments = pointers.get();
    stream.backend().launch(stream.handle(), *kernel, launch);
  };
  if (const auto& capture = submission.capture()) {
    capture->keep(kernel);
    return start(kernel->records_errors() ? capture->status_address(stream) : 0);
  }
  try {
    return kernel->records_errors() ? stream.errors().launch_with_status(stream, start) : start(0);
  } catch (...) {
    stream.workspace().spoil();
    throw;
  }
}

}  // namespace
}  // namespace runtime

void Stream::launch(const LoadedKernel& kernel, const LaunchOptions& options,
                    std::span<const LaunchArgument> arguments) const {
  const runtime::SharedKernel& loaded = runtime::Access::kernel(kernel);
  state_->device().require_same(*loaded->device, "launch", "kernel");
  runtime::run_launch(*state_, loaded, loaded->plan(options, arguments), arguments);
}

void Stream::launch_request(const KernelRequest& request, const LaunchOptions& options,
                            std::span<const LaunchArgument> arguments) const {
  const runtime::SharedKernel kernel = state_->device().cache().get(request);
  runtime::run_launch(*state_, kernel, kernel->plan(options, arguments), arguments);
}

void Stream::launch_key(runtime::KernelKey kernel, const LaunchOptions& options,
                        std::span<const LaunchArgument> arguments) const {
  runtime::DeviceState& device = state_->device();
  if (device.is_recorder()) { return; }
  runtime::SharedKernel found = runtime::references::resolve(kernel, device, "launch");
  runtime::Launch plan;
  try {
    plan = found->plan(options, arguments);
  } catch (const Error&) {
    // Somebody else's handle may have been unloaded, and reused for another kernel, since ptxx last looked.
    found = runtime::references::resolve(kernel, device, "launch", true);
    plan = found->plan(options, arguments);
  }
  runtime::run_launch(*state_, found, plan, arguments);
}

}  // namespace ptxx
