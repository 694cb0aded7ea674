#include "program.hpp"

#include "decode/link.hpp"

#include <ptxx/emit/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

bool is_in_global_memory(const emit::Variable& variable) {
  return (variable.space == emit::Space::global || variable.space == emit::Space::constant) &&
         variable.linkage != emit::Linkage::external;
}

}  // namespace

Program::Program(emit::Module module, GlobalMemory& memory) : module_(std::move(module)) {
  std::vector<const emit::Variable*> variables;
  variables.reserve(module_.variables.size());
  for (const emit::Variable& variable : module_.variables) { variables.push_back(&variable); }
  for (u32 index = 0; index < module_.functions.size(); ++index) {
    const emit::Function& function = module_.functions[index];
    if (function.is_defined) { symbols_[function.name] = {Space::generic, first_function_address + index}; }
    for (const emit::Variable& variable : function.variables) { variables.push_back(&variable); }
  }
  std::erase_if(variables, [](const emit::Variable* variable) { return !is_in_global_memory(*variable); });
  for (const emit::Variable* variable : variables) { define(*variable, memory); }
  for (const emit::Variable* variable : variables) { relocate(*variable, memory); }
  for (const emit::Function& function : module_.functions) {
    if (function.is_kernel && function.is_defined) { kernels_.push_back(link(module_, function, symbols_)); }
  }
}

void Program::define(const emit::Variable& variable, GlobalMemory& memory) {
  const u64 bytes = std::max<u64>(variable.size_in_bytes(), variable.initial_bytes.size());
  Region& region = *variables_.emplace_back(memory.allocate_zeros(bytes, variable.name));
  region.write(0, std::as_bytes(std::span{variable.initial_bytes}));
  Symbol symbol{Space::global, region.address, region.address};
  if (variable.space == emit::Space::constant) {
    symbol = {Space::constant, array_address(constants_.size()), region.address};
    constants_.push_back(&region);
  }
  if (!symbols_.emplace(variable.name, symbol).second) {
    throw Error(ErrorKind::compile,
                fmt::format("the simulator needs distinct names, but '{}' is defined twice", variable.name));
  }
}

void Program::relocate(const emit::Variable& variable, GlobalMemory& memory) const {
  for (const emit::Relocation& relocation : variable.relocations) {
    const auto target = symbols_.find(relocation.symbol);
    const Region* region = memory.find(address_of(variable.name) + relocation.offset, sizeof(u64));
    if (target == symbols_.end() || region == nullptr) {
      throw Error(ErrorKind::compile, fmt::format("the simulator cannot put the address of '{}' into '{}'",
                                                  relocation.symbol, variable.name));
    }
    const u64 address = target->second.address + static_cast<u64>(relocation.addend) +
                        (relocation.generic ? window_of(target->second.space) : 0);
    region->write(relocation.offset, std::as_bytes(std::span{&address, 1}));
  }
}

const Kernel& Program::kernel(std::string_view name) const {
  const auto found = std::ranges::find_if(kernels_, [&](const Kernel& own) { return own.function->name == name; });
  if (found == kernels_.end()) {
    throw Error(ErrorKind::configuration, fmt::format("the module has no kernel called '{}'", name));
  }
  return *found;
}

u64 Program::address_of(std::string_view variable) const {
  const auto found = symbols_.find(std::string{variable});
  if (found == symbols_.end() || found->second.global_address == 0) {
    throw Error(ErrorKind::configuration,
                fmt::format("the module has no global or constant variable called '{}'", variable));
  }
  return found->second.global_address;
}

}  // namespace ptxx::simulator
