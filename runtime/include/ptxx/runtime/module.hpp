// Anybody's PTX, loaded on a device.
#pragma once

#include <ptxx/runtime/kernel_ref.hpp>
#include <ptxx/runtime/launch_argument.hpp>

#include <memory>
#include <string>
#include <vector>

namespace ptxx {

/// A handle to what `Device::load_ptx` loaded. The module stays loaded until `unload`, even with no handle left.
class Module {
 public:
  /// The kernel called `name`. Throws a `type` error if its parameters are not those of `Sig`.
  template <class Sig = void>
  [[nodiscard]] KernelRef<Sig> kernel(std::string_view name) const {
    return KernelRef<Sig>{find_kernel(name, runtime::signature_of<Sig>())};
  }
  /// The names of its kernels.
  [[nodiscard]] std::vector<std::string> kernel_names() const;

  /// A global or constant variable, to upload to, download from or pass to kernels.
  template <class T>
  [[nodiscard]] Span<T> global(std::string_view name) const {
    return Span<T>{find_global(name, sizeof(T))};
  }

  /// Ends the use of its kernels and globals. Work already launched, and graphs, are not harmed.
  void unload() const;

 private:
  friend runtime::Access;

  Module() = default;
  [[nodiscard]] runtime::KernelKey find_kernel(std::string_view name, const runtime::Signature& signature) const;
  [[nodiscard]] AnySpan find_global(std::string_view name, std::size_t element_bytes) const;

  std::shared_ptr<runtime::DeviceState> device_;
  std::shared_ptr<runtime::ModuleState> state_;
};

}  // namespace ptxx
