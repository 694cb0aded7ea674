#include "commands.hpp"

#include <ptxx/runtime/device.hpp>

#include <fmt/core.h>

namespace ptxx::cli {
namespace {

// The label is what PTXX_DEVICE takes.
void show_device(std::string_view label, const DeviceProperties& device) {
  constexpr double gibibyte = 1 << 30;
  fmt::print("{:<10} {} ({}): {} multiprocessors, {:.1f} GiB, {} KiB of L2, {} KiB of shared memory a block\n", label,
             device.name, device.target.name(), device.multiprocessors, static_cast<double>(device.memory) / gibibyte,
             device.l2_bytes >> 10, device.shared_bytes_per_block >> 10);
}

}  // namespace

void show_devices() {
  const int gpus = Device::count();
  const std::optional<Version> driver = driver_version();
  if (gpus > 0 && driver) {
    fmt::print("The driver supports CUDA {}.{}\n", driver->major, driver->minor);
  } else {
    fmt::print("There is no NVIDIA GPU with a driver here\n");
  }
  for (int ordinal = 0; ordinal < gpus; ++ordinal) {
    show_device(std::to_string(ordinal), Device::gpu(ordinal).properties());
  }
  show_device("simulator", Device::simulator().properties());
}

}  // namespace ptxx::cli
