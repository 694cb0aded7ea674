// PTX in the driver's hands.
#include "code.hpp"

#include <fmt/core.h>

#include <charconv>

namespace ptxx::runtime {
namespace driver {
namespace {

// The log says "line 12; error : ...", or "line 12; fatal : ...".
std::string offending_line(std::string_view log, std::string_view text) {
  constexpr std::string_view marker = ", line ";
  constexpr std::size_t longest_shown = 200;
  const std::size_t at = log.find(marker);
  std::size_t number = 0;
  if (at != std::string_view::npos) { std::from_chars(log.begin() + at + marker.size(), log.end(), number); }
  if (number == 0) { return {}; }
  for (std::size_t line = 1; line < number; ++line) { text.remove_prefix(text.find('\n') + 1); }
  return fmt::format("\nline {}: {}", number, text.substr(0, std::min(text.find('\n'), longest_shown)));
}

class LoadedLibrary : public Program {
 public:
  explicit LoadedLibrary(Context context) : context_(context) {}
  LoadedLibrary(const LoadedLibrary&) = delete;
  LoadedLibrary& operator=(const LoadedLibrary&) = delete;
  ~LoadedLibrary() override {
    if (library_ != nullptr) { dispose(context_, &Api::library_unload, library_); }
  }

  void compile(const std::string& text) {
    const Relaxed driver{context_};
    Library library = nullptr;
    int status = driver->library_load.status(&library, text.c_str(), options_.data(), values_.data(),
                                             static_cast<unsigned>(options_.size()), nullptr, nullptr, 0);
    if (status == code::success) {
      library_ = library;
      // Loading is lazy, and invalid PTX may be refused only when the context first needs it.
      ContextModule module = nullptr;
      status = driver->library_module.status(&module, library_);
    }
    if (status == code::success) { return; }
    const std::string_view log{log_.data()};
    throw_status(status, "load_ptx", log.empty() ? "" : fmt::format("\n{}{}", log, offending_line(log, text)));
  }

  std::vector<NativeKernel> kernels(bool with_parameters) override {
    const Relaxed driver{context_};
    unsigned count = 0;
    driver->library_kernel_count(&count, library_);
    std::vector<CUkernel> handles(count);
    if (count != 0) { driver->library_kernels(handles.data(), count, library_); }
    std::vector<NativeKernel> found;
    for (CUkernel handle : handles) {
      Function function = nullptr;
      driver->kernel_function(&function, handle);
      found.push_back(with_parameters ? describe_kernel(handle)
                                      : NativeKernel{std::string{driver_name_of(handle)}, handle});
      found.back().function = function;
    }
    return found;
  }

  std::optional<AnySpan> global(const std::string& name) override {
    u64 address = 0;
    std::size_t bytes = 0;
    const Relaxed driver{context_};
    if (!driver->library_global.unless(code::not_found, &address, &bytes, library_, name.c_str())) { return {}; }
    return AnySpan{address, bytes};
  }

 private:
  Context context_;
  Library library_ = nullptr;
  // The driver keeps these pointers, and may write through them whenever another context loads the library.
  std::array<char, 4096> log_{};
  std::array<int, 2> options_{code::error_log, code::error_log_bytes};
  std::array<void*, 2> values_{log_.data(), host_pointer(log_.size() - 1)};
};

}  // namespace

std::unique_ptr<Program> compile_library(Context context, const std::string& text) {
  auto library = std::make_unique<LoadedLibrary>(context);
  library->compile(text);
  return library;
}

NativeKernel describe_kernel(CUkernel handle) {
  NativeKernel kernel{std::string{driver_name_of(handle)}, handle};
  std::size_t offset = 0;
  std::size_t bytes = 0;
  while (api().kernel_parameter.unless(code::invalid_value, handle, kernel.parameters.size(), &offset, &bytes)) {
    kernel.parameters.push_back({.bytes = static_cast<u32>(bytes)});
  }
  return kernel;
}

}  // namespace driver

std::string_view driver_name_of(CUkernel kernel) {
  const char* name = nullptr;
  driver::api().kernel_name(&name, kernel);
  return name;
}

}  // namespace ptxx::runtime
