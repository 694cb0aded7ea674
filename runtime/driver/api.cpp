// Finding the driver, and reading its statuses.
#include "api.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <pthread.h>

namespace ptxx {
namespace runtime::driver {
namespace {

constexpr const char* library_name = "libcuda.so.1";

std::atomic<bool> in_forked_child = false;

[[noreturn]] void throw_broken_driver(std::string_view reason) {
  throw Error(ErrorKind::device, fmt::format("the NVIDIA driver cannot be used: {}; update or repair it, or set "
                                             "PTXX_DEVICE=simulator",
                                             reason));
}

/// Null if there is no driver. It is never closed, since the driver's threads and exit handlers live in it.
void* open_library() {
  void* const library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) { return library; }
  // A library that was found, but is damaged or lacks a dependency, is reported under another name.
  const std::string_view reason = dlerror();
  if (!reason.starts_with(library_name)) { throw_broken_driver(reason); }
  return nullptr;
}

void* library() {
  static void* const opened = open_library();
  return opened;
}

template <class Signature>
Signature* exported(const char* name) {
  void* const symbol = dlsym(library(), name);
  if (symbol == nullptr) { throw_broken_driver(fmt::format("it has no {}", name)); }
  return reinterpret_cast<Signature*>(symbol);
}

std::optional<int> version_number() {
  int number = 0;
  if (library() == nullptr || exported<int(int*)>("cuDriverGetVersion")(&number) != code::success) {
    return std::nullopt;
  }
  return number;
}

Version version_from(int number) { return {number / 1000, number % 1000 / 10, number % 10}; }

// Asking by version gives the functions that match our declarations, whatever the driver's own version.
Api resolve_entries() {
  const auto look_up = exported<int(const char*, void**, int, u64, int*)>("cuGetProcAddress_v2");
  const auto resolve = [&](auto& entry) {
    void* function = nullptr;
    if (look_up(entry.name, &function, api_version, 0, nullptr) != code::success || function == nullptr) {
      throw_broken_driver(fmt::format("it has no {}", entry.name));
    }
    entry.status = reinterpret_cast<decltype(entry.status)>(function);
  };
  Api entries;
#define PTXX_ENTRY(ours, theirs, ...) resolve(entries.ours);
#include "entry_points.def"
  return entries;
}

std::optional<Api> start_driver() {
  if (library() == nullptr) { return std::nullopt; }
  const int status = exported<int(unsigned)>("cuInit")(0);
  if (status == code::stub_library || status == code::no_device) { return std::nullopt; }
  if (status != code::success) {
    const char* text = nullptr;
    exported<int(int, const char**)>("cuGetErrorString")(status, &text);
    throw_broken_driver(fmt::format("cuInit gave error {} ({})", status, text != nullptr ? text : "unknown"));
  }
  if (const int number = version_number().value_or(0); number < api_version) {
    throw_broken_driver(fmt::format("it is for CUDA {}, and ptxx needs {} or later", version_from(number).text(),
                                    version_from(api_version).text()));
  }
  const Api entries = resolve_entries();
  pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  return entries;
}

const std::optional<Api>& started_driver() {
  static const std::optional<Api> started = start_driver();
  return started;
}

ErrorKind kind_of_status(int status) {
  switch (status) {
    case code::out_of_memory: return ErrorKind::out_of_memory;
    case code::invalid_image:
    case code::no_binary_for_gpu:
    case code::invalid_ptx:
    case code::unsupported_ptx_version:
    case code::invalid_source: return ErrorKind::compile;
    case code::illegal_address:
    case code::launch_timeout:
    case code::failed_assertion: return ErrorKind::fault;
    case code::launch_out_of_resources:
    case code::cooperative_too_large:
    case code::invalid_cluster_size: return ErrorKind::configuration;
    default: break;
  }
  if (status >= code::stack_error && status <= code::launch_failed) { return ErrorKind::fault; }
  const bool about_capture = status >= code::capture_unsupported && status <= code::capture_wrong_thread;
  return about_capture ? ErrorKind::configuration : ErrorKind::device;
}

}  // namespace

const Api& api() {
  const std::optional<Api>& started = started_driver();
  if (!started) { throw Error(ErrorKind::device, "there is no NVIDIA GPU with a driver here"); }
  if (in_forked_child.load(std::memory_order_relaxed)) {
    throw Error(ErrorKind::device, "a GPU cannot be used after fork; fork before opening one, or exec a new program");
  }
  return *started;
}

void throw_status(int status, std::string_view call, std::string_view detail) {
  const char* name = nullptr;
  const char* text = nullptr;
  api().error_name.status(status, &name);
  api().error_string.status(status, &text);
  const ErrorKind kind = kind_of_status(status);
  constexpr std::string_view after_fault =
      "; a kernel did this, and the GPU is unusable until the process ends; PTXX_DEVICE=simulator shows where";
  throw Error(
      kind, fmt::format("{}: {} ({}, {}){}{}", call, text != nullptr ? text : "the driver failed",
                        name != nullptr ? name : "error", status, kind == ErrorKind::fault ? after_fault : "", detail));
}

InContext::InContext(Context context) : api_(&api()) {
  api_->context_current(&previous_);
  if (previous_ != context) {
    api_->context_set(context);
    switched_ = true;
  }
}

InContext::~InContext() {
  if (switched_) { api_->context_set.status(previous_); }
}

}  // namespace runtime::driver

int runtime::gpu_count() {
  int count = 0;
  if (driver::started_driver()) { driver::api().device_count(&count); }
  return count;
}

std::optional<Version> driver_version() {
  const std::optional<int> number = runtime::driver::version_number();
  return number ? std::optional{runtime::driver::version_from(*number)} : std::nullopt;
}

}  // namespace ptxx
