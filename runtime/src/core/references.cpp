// What a KernelRef's handle stands for.
#include "core/device_state.hpp"

#include <fmt/core.h>

namespace ptxx::runtime {
namespace {

constexpr std::size_t remembered_foreign_kernels = 4096;

struct KernelTable {
  std::mutex mutex;
  std::unordered_map<CUkernel, SharedKernel> own;
  std::map<std::pair<CUkernel, const DeviceState*>, SharedKernel> foreign;

  /// Null for a bare handle that ptxx did not load.
  const SharedKernel* find_own(KernelKey key, std::string_view call) const {
    const auto found = own.find(key.handle);
    if (found != own.end() && (key.serial == 0 || key.serial == found->second->serial)) { return &found->second; }
    if (key.serial != 0) {
      throw Error(ErrorKind::configuration,
                  fmt::format("{}: the kernel has been unloaded, with its module or its device; load it again", call));
    }
    if (key.handle == nullptr) { throw Error(ErrorKind::configuration, fmt::format("{}: the kernel is null", call)); }
    return nullptr;
  }
};

KernelTable& kernel_table() {
  // Never destroyed, because static devices may be destroyed after any other static.
  static auto* const table = new KernelTable;
  return *table;
}

}  // namespace

std::string_view name_of(KernelKey kernel) {
  KernelTable& table = kernel_table();
  std::unique_lock lock{table.mutex};
  if (const SharedKernel* const own = table.find_own(kernel, "name")) { return (*own)->name; }
  lock.unlock();
  return driver_name_of(kernel.handle);
}

KernelKey references::publish(const SharedKernel& kernel) {
  KernelTable& table = kernel_table();
  const std::scoped_lock lock{table.mutex};
  table.own[kernel->handle] = kernel;
  return {kernel->handle, kernel->serial};
}

void references::withdraw(const Kernel& kernel) noexcept {
  KernelTable& table = kernel_table();
  const std::scoped_lock lock{table.mutex};
  table.own.erase(kernel.handle);
}

void references::withdraw_all(const DeviceState& device) noexcept {
  KernelTable& table = kernel_table();
  const auto is_on_device = [&](const auto& entry) { return entry.second->device == &device; };
  const std::scoped_lock lock{table.mutex};
  std::erase_if(table.own, is_on_device);
  std::erase_if(table.foreign, is_on_device);
}

SharedKernel references::resolve(KernelKey key, DeviceState& device, std::string_view call, bool afresh) {
  KernelTable& table = kernel_table();
  const std::scoped_lock lock{table.mutex};
  if (const SharedKernel* const own = table.find_own(key, call)) {
    device.require_same(*(*own)->device, call, "kernel");
    return *own;
  }
  const auto known = table.foreign.find({key.handle, &device});
  if (known != table.foreign.end() && !afresh) { return known->second; }
  auto kernel = std::make_shared<Kernel>(device, nullptr, device.backend().adopt(key.handle), nullptr);
  if (table.foreign.size() >= remembered_foreign_kernels) { table.foreign.clear(); }
  return table.foreign[{key.handle, &device}] = std::move(kernel);
}

}  // namespace ptxx::runtime
