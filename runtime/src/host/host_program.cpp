// Kernel attributes, worked out from PTX as a driver would.
#include "host/host_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ptxx::runtime {
namespace {

constexpr u64 most_static_shared_bytes = 48 << 10;
constexpr u64 most_constant_bytes = 64 << 10;

/// The variables that a kernel can reach: its own, its callees', and those of the module that any of them names.
class Reach {
 public:
  explicit Reach(const emit::Module& module) {
    for (const emit::Variable& variable : module.variables) { variables_[variable.name] = &variable; }
    for (const emit::Function& function : module.functions) {
      if (function.is_defined) { functions_[function.name] = &function; }
    }
  }

  [[nodiscard]] std::vector<const emit::Variable*> from(const emit::Function& kernel) const {
    std::vector<const emit::Variable*> reached;
    std::set<std::string_view> seen{kernel.name};
    for (std::vector<const emit::Function*> pending{&kernel}; !pending.empty();) {
      const emit::Function& function = *pending.back();
      pending.pop_back();
      for (const emit::Variable& variable : function.variables) { reached.push_back(&variable); }
      for (const std::string& name : function.names) {
        if (!seen.insert(name).second) { continue; }
        if (variables_.contains(name)) { reached.push_back(variables_.at(name)); }
        if (functions_.contains(name)) { pending.push_back(functions_.at(name)); }
      }
    }
    return reached;
  }

 private:
  std::map<std::string_view, const emit::Variable*> variables_;
  std::map<std::string_view, const emit::Function*> functions_;
};

u64 bytes_in(emit::Space space, const std::vector<const emit::Variable*>& variables) {
  u64 bytes = 0;
  for (const emit::Variable* const variable : variables) {
    if (variable->space != space || variable->size_in_bytes() == 0) { continue; }
    const u64 alignment = variable->alignment_in_bytes();
    bytes = (bytes + alignment - 1) / alignment * alignment + variable->size_in_bytes();
  }
  return bytes;
}

// The driver leaves `.reqntid` out of this figure.
u64 most_threads(const emit::Function& kernel, const DeviceProperties& device) {
  const Dimensions unlimited{device.threads_per_block};
  return std::min(volume_of(directive_size(kernel, "maxntid").value_or(unlimited)), volume_of(unlimited));
}

u64 architecture_number(Target target) {
  return static_cast<u64>(target.major()) * 10 + static_cast<u64>(target.minor());
}

void require_runnable(Target module, const DeviceProperties& device) {
  const u64 wanted = architecture_number(module);
  const u64 present = architecture_number(device.target);
  const bool portable = module.suffix() == '\0' || (module.suffix() == 'f' && module.major() == device.target.major());
  if (wanted == present || (wanted < present && portable)) { return; }
  throw Error(ErrorKind::compile, fmt::format("load_ptx: PTX for {} cannot run on {}, which is {}; give it a .target "
                                              "that the device has",
                                              module.name(), device.name, device.target.name()));
}

}  // namespace

HostProgram::HostProgram(const emit::Module& module, const DeviceProperties& device) {
  require_runnable(module.target, device);
  std::vector<const emit::Variable*> module_variables;
  for (const emit::Variable& variable : module.variables) {
    module_variables.push_back(&variable);
    if (variable.space == emit::Space::global || variable.space == emit::Space::constant) {
      global_sizes_[variable.name] = variable.size_in_bytes();
    }
  }
  const Reach reach{module};
  const u64 constant_bytes = bytes_in(emit::Space::constant, module_variables);
  if (constant_bytes > most_constant_bytes) {
    throw Error(ErrorKind::compile, fmt::format("load_ptx: the module has {} bytes of constant memory; more than {} "
                                                "must be global",
                                                constant_bytes, most_constant_bytes));
  }
  for (const emit::Function& kernel : module.functions) {
    if (!kernel.is_kernel || !kernel.is_defined) { continue; }
    const std::vector<const emit::Variable*> variables = reach.from(kernel);
    const u64 shared_bytes = bytes_in(emit::Space::shared, variables);
    if (shared_bytes > most_static_shared_bytes && module.target.suffix() != 'a') {
      throw Error(ErrorKind::compile, fmt::format("load_ptx: '{}' has {} bytes of static shared memory; more than {} "
                                                  "must be dynamic",
                                                  kernel.name, shared_bytes, most_static_shared_bytes));
    }
    kernels_[kernel.name] = {
        {AttributeCode::max_threads_per_block, most_threads(kernel, device)},
        {AttributeCode::shared_memory_size, shared_bytes},
        {AttributeCode::const_memory_size, constant_bytes},
        {AttributeCode::local_memory_size, bytes_in(emit::Space::local, variables)},
        {AttributeCode::num_regs, 0},
        {AttributeCode::virtual_arch, architecture_number(module.target)},
        {AttributeCode::binary_arch, architecture_number(device.target)},
        {AttributeCode::cache_mode_ca, 0},
        {AttributeCode::requires_cluster_dims, directive_size(kernel, "explicitcluster") ? 1 : 0},
    };
  }
}

std::vector<NativeKernel> HostProgram::kernels(bool /*with_parameters*/) {
  std::vector<NativeKernel> found;
  found.reserve(kernels_.size());
  for (auto& [name, attributes] : kernels_) {
    found.push_back({name, host_pointer<CUkern_st>(fresh_handle()), &attributes});
  }
  return found;
}

std::optional<AnySpan> HostProgram::global(const std::string& name) {
  const auto found = global_sizes_.find(name);
  if (found == global_sizes_.end()) { return std::nullopt; }
  return AnySpan{address_of_global(name, found->second), found->second};
}

int HostProgram::attribute(const Kernel& kernel, AttributeCode code) {
  return static_cast<int>(static_cast<const Attributes*>(kernel.function)->at(code));
}

}  // namespace ptxx::runtime
