// Modules, and questions about kernels.
#include "api/access.hpp"

#include <fmt/core.h>

namespace ptxx {
namespace {

const runtime::LoadedModule& still_loaded(const runtime::ModuleState& module, std::string_view call) {
  if (!module.loaded) {
    throw Error(ErrorKind::configuration, fmt::format("{}: the module has been unloaded; load it again", call));
  }
  return *module.loaded;
}

AnySpan track_global(runtime::DeviceState& device, const runtime::LoadedModule& module, const std::string& name) {
  const std::optional<AnySpan> memory = module.program->global(name);
  if (!memory) {
    throw Error(ErrorKind::configuration,
                fmt::format("Module::global: the module has no global or constant variable '{}'", name));
  }
  auto block = std::make_shared<runtime::Block>(device, runtime::Block::Kind::module_global);
  block->address = memory->address();
  block->capacity = memory->size_bytes();
  block->program = module.program;
  return {memory->address(), memory->size_bytes(), runtime::open_slot(std::move(block))};
}

}  // namespace

runtime::KernelKey Module::find_kernel(std::string_view name, const runtime::Signature& signature) const {
  constexpr std::string_view call = "Module::kernel";
  const std::scoped_lock lock{state_->mutex};
  const runtime::SharedKernel& found = still_loaded(*state_, call).kernel(name, call);
  found->require_signature(signature, call);
  return runtime::references::publish(found);
}

std::vector<std::string> Module::kernel_names() const {
  const std::scoped_lock lock{state_->mutex};
  std::vector<std::string> names;
  for (const auto& found : still_loaded(*state_, "Module::kernel_names").kernels) { names.push_back(found->name); }
  return names;
}

AnySpan Module::find_global(std::string_view name, std::size_t element_bytes) const {
  const std::scoped_lock lock{state_->mutex};
  const runtime::LoadedModule& module = still_loaded(*state_, "Module::global");
  auto found = state_->globals.find(name);
  if (found == state_->globals.end()) {
    found = state_->globals.emplace(name, track_global(*device_, module, std::string{name})).first;
  }
  if (found->second.size_bytes() % element_bytes != 0) {
    throw Error(ErrorKind::type, fmt::format("Module::global: '{}' has {} bytes, which is no whole number of {}-byte "
                                             "elements; name its real type",
                                             name, found->second.size_bytes(), element_bytes));
  }
  return found->second;
}

void Module::unload() const {
  state_->unload();
  device_->drop(state_);
}

std::string_view LoadedKernel::name() const { return runtime::Access::kernel(*this)->name; }

int LoadedKernel::resident_blocks(u32 block_threads, u32 shared_bytes) const {
  return runtime::Access::kernel(*this)->resident_blocks(block_threads, shared_bytes);
}

int LoadedKernel::resident_clusters(const LaunchOptions& options) const {
  return runtime::Access::kernel(*this)->resident_clusters(options);
}

int runtime::resident_clusters_of(KernelKey kernel, const Device& device, const LaunchOptions& options) {
  return references::resolve(kernel, *Access::state(device), "resident_clusters", true)->resident_clusters(options);
}

int runtime::attribute_of(KernelKey kernel, const Device& device, AttributeCode code) {
  const SharedKernel found = references::resolve(kernel, *Access::state(device), "attribute");
  return found->device->backend().attribute(*found, code);
}

int runtime::resident_blocks_of(KernelKey kernel, const Device& device, u32 block_threads, u32 shared_bytes) {
  return references::resolve(kernel, *Access::state(device), "resident_blocks", true)
      ->resident_blocks(block_threads, shared_bytes);
}

}  // namespace ptxx
