// The part of the CUDA driver API that ptxx uses, declared here so that building needs no toolkit.
#pragma once

#include "core/backend.hpp"

namespace ptxx::runtime::driver {

/// The driver API version whose functions ptxx asks for, and so the oldest driver that it accepts.
inline constexpr int api_version = 12040;

namespace code {
#define PTXX_CONSTANT(name, theirs, value) inline constexpr int name = value;
#include "constants.def"
}  // namespace code

using Context = struct OpaqueContext*;
using ContextModule = struct OpaqueContextModule*;
using ExecutableGraph = struct OpaqueExecutableGraph*;
using Function = struct OpaqueFunction*;
using GraphTemplate = struct OpaqueGraphTemplate*;
using Library = struct OpaqueLibrary*;
using Pool = struct OpaquePool*;
using UserObject = struct OpaqueUserObject*;

/// CUmemPoolProps.
struct PoolProperties {
  int allocation_type = code::allocation_pinned;
  int handle_types = 0;
  int location_type = code::location_device;
  int device = 0;
  std::array<u64, 9> unused{};
};

/// CUlaunchAttribute, for attributes whose value is a size, or a flag that is set.
struct LaunchAttribute {
  int id = 0;
  alignas(8) Dimensions value{};
  std::array<int, 13> unused{};
};

/// CUlaunchConfig.
struct LaunchConfiguration {
  Dimensions grid;
  Dimensions block;
  u32 shared_bytes = 0;
  CUstream stream = nullptr;
  const LaunchAttribute* attributes = nullptr;
  u32 attribute_count = 0;
};

/// The one place where a driver status becomes an error. `detail` is added to the message.
[[noreturn]] void throw_status(int status, std::string_view call, std::string_view detail = {});

/// A driver function. Calling it throws unless it succeeds; `status` only reports.
template <class... Parameters>
struct Entry {
  const char* name = nullptr;
  int (*status)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const { check(status(arguments...)); }
  /// Returns false for the one failure that the caller expects, and throws for any other.
  [[nodiscard]] bool unless(int expected, Parameters... arguments) const {
    const int result = status(arguments...);
    if (result != expected) { check(result); }
    return result != expected;
  }
  void check(int result) const {
    if (result != code::success) { throw_status(result, name); }
  }
};

struct Api {
#define PTXX_ENTRY(ours, theirs, ...) Entry<__VA_ARGS__> ours{#theirs};
#include "entry_points.def"
};

/// The initialised driver. Throws a `device` error if there is none, or in a child process, where it cannot be used.
[[nodiscard]] const Api& api();

/// Makes a context current, and puts the caller's back afterwards.
class InContext {
 public:
  explicit InContext(Context context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();

  const Api* operator->() const noexcept { return api_; }

 private:
  const Api* api_;
  Context previous_ = nullptr;
  bool switched_ = false;
};

/// The same, for calls that a capture on any thread would otherwise forbid: allocating, loading and waiting.
class Relaxed : public InContext {
 public:
  explicit Relaxed(Context context) : InContext(context) { (*this)->capture_mode_exchange(&mode_); }
  Relaxed(const Relaxed&) = delete;
  Relaxed& operator=(const Relaxed&) = delete;
  ~Relaxed() { (*this)->capture_mode_exchange.status(&mode_); }

 private:
  int mode_ = code::capture_relaxed;
};

/// Gives something back to the driver, whatever state that is in.
template <class... Parameters>
void dispose(Context context, Entry<Parameters...> Api::* entry,
             std::type_identity_t<Parameters>... arguments) noexcept {
  const auto call = [&] { (api().*entry).status(arguments...); };
  const auto call_in_context = [&] {
    const Relaxed scope{context};
    call();
  };
  // A handle knows its own context, so the call is worth making even if that cannot be entered.
  if (!succeeds(call_in_context)) { succeeds(call); }
}

}  // namespace ptxx::runtime::driver
