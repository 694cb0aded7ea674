// A device's memory and modules.
#include "api/access.hpp"

#include <fmt/core.h>

namespace ptxx {

Device::Device(std::shared_ptr<runtime::DeviceState> state) noexcept
    : state_(std::move(state)), properties_(&state_->properties()) {}

std::optional<int> Device::ordinal() const noexcept { return state_->backend().ordinal(); }

u64 Device::free_memory() const { return state_->backend().free_memory(); }

u64 Device::allocated_bytes() const noexcept {
  state_->collect();
  return state_->memory().allocated_bytes();
}

void Device::set_memory_limit(u64 bytes) const noexcept {
  state_->memory().set_limit(std::min(bytes, properties_->memory));
}

void Device::trim() const { state_->reclaim(); }

Profile Device::last_profile() const {
  if (std::optional<Profile> profile = state_->backend().last_profile()) { return std::move(*profile); }
  throw Error(ErrorKind::configuration,
              "last_profile: this device does not profile; use Device::simulator({.profile = true})");
}

runtime::Storage Device::pinned_storage(u64 count, u64 element_bytes) const {
  constexpr u64 address_space = u64{1} << 47;
  if (count > address_space / element_bytes) {
    throw Error(ErrorKind::out_of_memory,
                fmt::format("allocate_pinned: the host cannot pin {} elements of {} bytes", count, element_bytes));
  }
  const u64 bytes = count * element_bytes;
  state_->collect();
  return runtime::make_storage(*this, bytes == 0 ? nullptr : state_->memory().allocate_pinned(bytes), bytes);
}

Module Device::load_ptx(std::string_view text) const {
  auto module = std::make_shared<runtime::ModuleState>();
  module->loaded = runtime::load_module(*state_, text);
  state_->hold(module);
  return runtime::Access::module(*this, std::move(module));
}

runtime::KernelKey Device::load_for_good(const KernelRequest& request, const runtime::Signature& signature) const {
  const runtime::SharedKernel kernel = state_->cache().get(request);
  kernel->require_signature(signature, "load");
  return runtime::references::publish(kernel);
}

LoadedKernel Device::load(const KernelRequest& request) const {
  LoadedKernel kernel;
  runtime::Access::fill(kernel, *this, state_->cache().get(request));
  return kernel;
}

void Device::load(std::span<const KernelRequest> requests, std::span<LoadedKernel> kernels) const {
  if (requests.size() != kernels.size()) {
    throw Error(ErrorKind::length, fmt::format("load: {} requests but room for {} kernels; the lengths must match",
                                               requests.size(), kernels.size()));
  }
  std::vector<runtime::SharedKernel> found;
  for (const KernelRequest& request : requests) {
    found.push_back(state_->cache().find(request.identity, request.name));
  }
  state_->cache().compile(requests, found);
  for (std::size_t index = 0; index < found.size(); ++index) {
    runtime::Access::fill(kernels[index], *this, std::move(found[index]));
  }
}

LoadedKernel Device::find_loaded(KernelIdentity identity, std::string_view name) const {
  LoadedKernel kernel;
  if (runtime::SharedKernel found = state_->cache().find(identity, name)) {
    runtime::Access::fill(kernel, *this, std::move(found));
  }
  return kernel;
}

}  // namespace ptxx
