// Choosing and opening devices.
#include "api/access.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>

namespace ptxx {
namespace {

constexpr int default_simulator_key = -1;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number{};
  const auto [rest, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc{} && rest == text.end() ? std::optional{number} : std::nullopt;
}

u64 default_seed() {
  const std::string_view text = environment("PTXX_SEED");
  if (text.empty()) { return 0; }
  if (const std::optional<u64> seed = whole_number<u64>(text)) { return *seed; }
  throw Error(ErrorKind::configuration, fmt::format("PTXX_SEED is '{}'; set it to a whole number", text));
}

std::optional<Target> chosen_target() {
  const std::string_view name = environment("PTXX_TARGET");
  try {
    return name.empty() ? std::nullopt : std::optional{Target::parse(name)};
  } catch (const Error& error) { throw Error(error.kind(), fmt::format("PTXX_TARGET: {}", error.what())); }
}

/// The GPUs and the default simulator, which stay open until the process exits, as their contexts and caches are dear.
struct OpenDevices {
  std::mutex mutex;
  std::map<int, Device> devices;
  pid_t process = getpid();
};

OpenDevices& open_devices() {
  // Never destroyed, because static destructors may open devices.
  static auto* const open = new OpenDevices;
  return *open;
}

void close_open_devices() {
  OpenDevices& open = open_devices();
  // After a fork they are the parent's to close, and the threads that closing would wait for do not exist.
  if (open.process != getpid()) { return; }
  std::unique_lock lock{open.mutex};
  const std::map<int, Device> closing = std::exchange(open.devices, {});
  lock.unlock();
  // A device that a static still holds closes later, when the driver may be gone, so it reports now.
  for (const auto& [key, device] : closing) { runtime::Access::state(device)->report_errors(); }
}

Device shared_device(int key) {
  OpenDevices& open = open_devices();
  const std::scoped_lock lock{open.mutex};
  if (const auto found = open.devices.find(key); found != open.devices.end()) { return found->second; }
  const std::optional<Target> target = chosen_target();
  const Device device =
      key == default_simulator_key
          ? Device::simulator({.target = target.value_or(SimulatorOptions{}.target)})
          : runtime::Access::device(std::make_shared<runtime::DeviceState>(runtime::open_gpu(key, target)));
  // Registered after the driver's own handlers, so that it runs before them.
  static_cast<void>(std::atexit(close_open_devices));
  return open.devices.emplace(key, device).first->second;
}

}  // namespace

std::string Version::text() const { return fmt::format("{}.{}.{}", major, minor, patch); }

Version version() { return {PTXX_VERSION}; }

int Device::count() { return runtime::gpu_count(); }

Device Device::gpu(int ordinal) {
  const int gpus = count();
  if (gpus == 0) {
    throw Error(ErrorKind::device,
                "Device::gpu: there is no NVIDIA GPU with a driver here; use Device::simulator(), or set "
                "PTXX_DEVICE=simulator");
  }
  if (ordinal < 0 || ordinal >= gpus) {
    throw Error(ErrorKind::device,
                fmt::format("Device::gpu: there is no GPU {}; the GPUs are numbered 0 to {}", ordinal, gpus - 1));
  }
  return shared_device(ordinal);
}

Device Device::simulator(const SimulatorOptions& options) {
  const u64 seed = options.seed ? *options.seed : default_seed();
  return Device{std::make_shared<runtime::DeviceState>(runtime::open_simulator(options, seed))};
}

Device Device::open() {
  const std::string_view choice = environment("PTXX_DEVICE");
  if (choice == "simulator") { return shared_device(default_simulator_key); }
  if (choice == "gpu") { return gpu(0); }
  if (const std::optional<int> ordinal = whole_number<int>(choice)) { return gpu(*ordinal); }
  if (!choice.empty()) {
    throw Error(ErrorKind::configuration,
                fmt::format("PTXX_DEVICE is '{}'; set it to gpu, simulator or a GPU's number", choice));
  }
  if (count() > 0) { return gpu(0); }
  static std::atomic_flag announced;
  if (!announced.test_and_set()) {
    fmt::print(stderr, "ptxx: no GPU found, so kernels run on the CPU simulator (PTXX_DEVICE=simulator hides this)\n");
  }
  return shared_device(default_simulator_key);
}

}  // namespace ptxx
