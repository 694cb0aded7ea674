// A loaded module.
#pragma once

#include "code/kernel.hpp"
#include "memory/global_memory.hpp"

namespace ptxx::simulator {

class Program {
 public:
  /// Allocates the module's variables, and decodes its kernels.
  Program(emit::Module module, GlobalMemory& memory);

  [[nodiscard]] const Kernel& kernel(std::string_view name) const;
  [[nodiscard]] u64 address_of(std::string_view variable) const;
  [[nodiscard]] std::span<Region* const> constants() const { return constants_; }

 private:
  void define(const emit::Variable& variable, GlobalMemory& memory);
  void relocate(const emit::Variable& variable, GlobalMemory& memory) const;

  emit::Module module_;
  Symbols symbols_;
  std::vector<OwnedRegion> variables_;
  std::vector<Region*> constants_;
  std::vector<Kernel> kernels_;
};

}  // namespace ptxx::simulator
