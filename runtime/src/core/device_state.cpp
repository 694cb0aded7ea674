#include "core/device_state.hpp"

#include <fmt/core.h>

namespace ptxx::runtime {
namespace {

std::string describe_device(const DeviceState& device) {
  const std::optional<int> ordinal = device.backend().ordinal();
  return ordinal ? fmt::format("GPU {}", *ordinal) : "a simulator";
}

}  // namespace

DeviceState::DeviceState(std::unique_ptr<Backend> backend, bool is_recorder)
    : backend_(std::move(backend)),
      properties_(backend_->properties()),
      is_gpu_(backend_->ordinal().has_value()),
      is_recorder_(is_recorder),
      side_stream_(backend_->create_stream()) {
  if (!is_gpu_ && !is_recorder_) { memory_.set_limit(properties_.memory); }
}

DeviceState::~DeviceState() {
  report_errors();
  captures_.collect(true);
  streams_.close();
  for (const auto& module : modules_) { module->unload(); }
  references::withdraw_all(*this);
  cache_.clear();
  retirements_.collect(true);
  allocators_retirements_.collect(true);
  succeeds([&] { backend_->synchronize(side_stream_); });
  backend_->destroy_stream(side_stream_);
}

void DeviceState::hold(const std::shared_ptr<ModuleState>& module) {
  const std::scoped_lock lock{modules_mutex_};
  modules_.insert(module);
}

void DeviceState::drop(const std::shared_ptr<ModuleState>& module) {
  const std::scoped_lock lock{modules_mutex_};
  modules_.erase(module);
}

void DeviceState::throw_wrong_device(const DeviceState& owner, std::string_view call, std::string_view thing) const {
  throw Error(ErrorKind::device,
              fmt::format("{}: the {} belongs to another device ({}) than this one ({}); make it on this device", call,
                          thing, describe_device(owner), describe_device(*this)));
}

std::vector<std::shared_ptr<Fence>> DeviceState::fences() {
  std::vector<std::shared_ptr<Fence>> found;
  for (const auto& stream : streams_.all()) {
    if (auto fence = stream->timeline().fence()) { found.push_back(std::move(fence)); }
  }
  return found;
}

void DeviceState::retire(std::function<void()> release) {
  retirements_.add(fences(), std::move(release));
  retirements_.collect();
}

void DeviceState::retire_to_allocator(std::function<void()> release) {
  allocators_retirements_.add(fences(), std::move(release));
  allocators_retirements_.collect();
}

void DeviceState::finish_work() {
  bool lost_track = false;
  bool capturing = false;
  for (const auto& stream : streams_.all()) {
    Timeline& timeline = stream->timeline();
    if (const std::shared_ptr<Fence> fence = timeline.fence()) {
      fence->synchronize();
      lost_track = lost_track || !fence->is_done();
    }
    const auto nothing = [] {};
    capturing = capturing || (timeline.is_attached() && !timeline.if_open(nothing));
  }
  // A borrow that was dropped under capture left no fence, so only a wait for the whole device covers its work.
  if (lost_track && !capturing) {
    backend_->synchronize_all();
    for (const auto& stream : streams_.all()) { stream->timeline().finish_all(); }
  }
}

void DeviceState::reclaim() {
  finish_work();
  collect();
  streams_.sweep(0);
  for (const auto& stream : streams_.all()) { memory_.flush_cache(*stream); }
  // The pool can return only what it has seen freed, and the steps above may have freed more.
  finish_work();
  collect();
  backend_->synchronize(side_stream_);
  backend_->trim();
}

void DeviceState::report_errors() noexcept {
  succeeds([&] {
    finish_work();
    for (const auto& stream : streams_.all()) { stream->errors().settle(*this, true); }
  });
  succeeds([&] { errors_.report(properties_.name); });
}

}  // namespace ptxx::runtime
