// The state behind the public handles, and the way between the two.
#pragma once

#include "core/device_state.hpp"

namespace ptxx::runtime {

/// One `Stream` and its copies.
struct StreamLease {
  StreamLease(Device owner, std::shared_ptr<StreamState> stream) : device(std::move(owner)), state(std::move(stream)) {}
  StreamLease(const StreamLease&) = delete;
  StreamLease& operator=(const StreamLease&) = delete;
  ~StreamLease() { state->device().streams().release(*state); }

  Device device;
  std::shared_ptr<StreamState> state;
  /// Null for ptxx's pool.
  std::shared_ptr<Allocator> allocator;
};

struct EventState {
  EventState(std::shared_ptr<DeviceState> owner, CUstream stream, std::optional<u64> capture_id)
      : device(std::move(owner)), handle(device->backend().record(stream, true)), capture(capture_id) {}
  EventState(const EventState&) = delete;
  EventState& operator=(const EventState&) = delete;
  ~EventState() { device->backend().destroy_event(handle, true); }

  std::shared_ptr<DeviceState> device;
  CUevent handle;
  /// The capture that it was recorded in.
  std::optional<u64> capture;
};

struct GraphState {
  std::shared_ptr<DeviceState> device;
  std::shared_ptr<Capture> capture;
  std::unique_ptr<Replay> replay;
};

struct Access {
  static Device device(std::shared_ptr<DeviceState> state) { return Device{std::move(state)}; }
  static const std::shared_ptr<DeviceState>& state(const Device& device) { return device.state_; }

  static StreamState& state(const Stream& stream) { return *stream.state_; }

  /// Wraps the state of an `Event` or a `Graph`.
  template <class Handle, class State>
  static Handle wrap(std::shared_ptr<State> state) {
    Handle handle;
    handle.state_ = std::move(state);
    return handle;
  }
  static const EventState& state(const Event& event) { return *event.state_; }
  static const GraphState& state(const Graph& graph) { return *graph.state_; }

  static Module module(const Device& device, std::shared_ptr<ModuleState> state) {
    auto module = wrap<Module>(std::move(state));
    module.device_ = device.state_;
    return module;
  }

  static void fill(LoadedKernel& handle, const Device& device, SharedKernel kernel) {
    handle.kernel_ = std::move(kernel);
    handle.device_ = device.state_;
  }
  /// Throws if it is empty.
  static const SharedKernel& kernel(const LoadedKernel& handle) {
    if (!handle) { throw Error(ErrorKind::configuration, "this LoadedKernel is empty; fill it with Device::load"); }
    return handle.kernel_;
  }
};

/// A buffer's storage around `bytes` of a block, which may be null if there are none.
[[nodiscard]] Storage make_storage(const Device& device, SharedBlock block, u64 bytes);

}  // namespace ptxx::runtime
