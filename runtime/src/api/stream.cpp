// Streams, events and graphs.
#include "api/access.hpp"
#include "core/backup.hpp"

#include <fmt/core.h>

namespace ptxx {
namespace runtime {
namespace {

CUstream usable_handle(CUstream handle) {
  // CU_STREAM_PER_THREAD means another stream on each thread. The legacy stream is ordered with all of those.
  constexpr u64 legacy = 1;
  constexpr u64 per_thread = 2;
  return address_of(handle) == legacy || address_of(handle) == per_thread ? nullptr : handle;
}

CUevent uncaptured_handle(const EventState& event, std::string_view call) {
  if (event.capture) {
    throw Error(ErrorKind::configuration,
                fmt::format("{}: the event was recorded under capture, where it only orders captured work; record one "
                            "after launching the graph",
                            call));
  }
  return event.handle;
}

}  // namespace
}  // namespace runtime

Stream::Stream(std::shared_ptr<runtime::StreamLease> lease) noexcept
    : lease_(std::move(lease)), device_(&lease_->device), state_(lease_->state.get()) {}

Stream::Stream(const Device& device)
    : Stream(std::make_shared<runtime::StreamLease>(device, runtime::Access::state(device)->streams().create())) {}

Stream Stream::borrow(const Device& device, CUstream handle) {
  return Stream{std::make_shared<runtime::StreamLease>(
      device, runtime::Access::state(device)->streams().borrow(runtime::usable_handle(handle)))};
}

CUstream Stream::get() const noexcept {
  state_->timeline().expose();
  return state_->handle();
}

void Stream::synchronize() const {
  state_->require_not_captured("synchronize");
  const auto wait = [&] { state_->backend().synchronize(state_->handle()); };
  state_->wait(wait);
}

void Stream::check() const {
  state_->require_not_captured("check");
  if (state_->errors().is_armed()) { synchronize(); }
}

bool Stream::is_recording() const { return state_->device().is_recorder(); }

bool Stream::may_repeat() const { return runtime::Backup::watching() != nullptr || is_capturing(); }

bool Stream::is_capturing() const { return state_->timeline().capture_id().has_value(); }

Graph Stream::capture_calls(runtime::Callback<void()> calls) const {
  if (is_capturing()) {
    throw Error(ErrorKind::configuration, "capture: the stream is being captured already; make the calls directly");
  }
  if (state_->handle() == nullptr) {
    throw Error(ErrorKind::configuration, "capture: the default stream cannot be captured; use a stream of its own");
  }
  runtime::Captures& captures = state_->device().captures();
  auto graph = std::make_shared<runtime::GraphState>();
  graph->device = runtime::Access::state(*device_);
  const u64 id = captures.begin(*state_);
  const auto end = [&] {
    graph->capture = captures.end(id);
    graph->replay = state_->backend().end_capture(state_->handle());
  };
  try {
    calls();
  } catch (...) {
    runtime::succeeds(end);
    throw;
  }
  end();
  return runtime::Access::wrap<Graph>(std::move(graph));
}

void Stream::launch(const Graph& graph) const {
  const runtime::GraphState& state = runtime::Access::state(graph);
  state_->device().require_same(*state.device, "launch", "graph");
  if (state_->device().is_recorder()) { return; }
  const runtime::Submission submission{*state_, "launch"};
  if (submission.capture()) {
    throw Error(ErrorKind::configuration,
                "launch: a graph cannot be launched under capture; make the calls that it was captured from");
  }
  if (submission.is_trial()) {
    throw Error(ErrorKind::configuration,
                "autotune: what a graph writes cannot be restored; make the calls that it was captured from");
  }
  state.capture->visit(*state_);
  try {
    state.replay->launch(state_->handle());
  } catch (...) {
    runtime::succeeds([&] { state.capture->clear_workspaces(*state_); });
    throw;
  }
  state.capture->watch_on(*state_);
}

Event Stream::record() const {
  return runtime::Access::wrap<Event>(std::make_shared<runtime::EventState>(
      runtime::Access::state(*device_), state_->handle(), state_->timeline().capture_id()));
}

void Stream::wait(const Event& event) const {
  const runtime::EventState& state = runtime::Access::state(event);
  runtime::DeviceState& device = state_->device();
  if (!device.is_gpu() || !state.device->is_gpu()) { device.require_same(*state.device, "wait", "event"); }
  if (device.is_recorder()) { return; }
  const std::optional<u64> own_capture = state_->timeline().capture_id();
  if (own_capture && own_capture != state.capture) {
    throw Error(ErrorKind::configuration,
                "wait: a captured stream cannot wait for an event from outside its capture; wait before capturing");
  }
  const auto wait = [&] { state_->backend().wait(state_->handle(), state.handle); };
  if (state.capture) { return state_->timeline().enter_capture(wait); }
  wait();
  state_->timeline().advance();
}

bool Event::is_done() const {
  return state_->device->backend().is_done(runtime::uncaptured_handle(*state_, "is_done"));
}

void Event::synchronize() const {
  state_->device->backend().synchronize(runtime::uncaptured_handle(*state_, "synchronize"));
}

double Event::milliseconds_since(const Event& start) const {
  if (start.state_->device != state_->device) {
    throw Error(ErrorKind::device, "milliseconds_since: the events are on different devices, which share no clock");
  }
  start.synchronize();
  synchronize();
  return state_->device->backend().milliseconds(start.state_->handle, state_->handle);
}

}  // namespace ptxx
