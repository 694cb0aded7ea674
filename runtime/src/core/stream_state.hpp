// What ptxx keeps for each underlying stream.
#pragma once

#include "core/capture.hpp"

namespace ptxx::runtime {

class Backup;

/// It outlives the `Stream`s that use it, until its work has finished and its errors have been read.
class StreamState : public std::enable_shared_from_this<StreamState> {
 public:
  StreamState(DeviceState& device, CUstream handle, bool owned);

  [[nodiscard]] DeviceState& device() const noexcept { return *device_; }
  [[nodiscard]] Backend& backend() const noexcept { return *backend_; }
  [[nodiscard]] CUstream handle() const noexcept { return timeline_->handle(); }
  /// Never 0, and never reused.
  [[nodiscard]] u64 serial() const noexcept { return serial_; }
  /// Whether ptxx created the underlying stream.
  [[nodiscard]] bool is_owned() const noexcept { return owned_; }

  [[nodiscard]] Timeline& timeline() const noexcept { return *timeline_; }
  [[nodiscard]] BlockCache& cache() noexcept { return cache_; }
  [[nodiscard]] ErrorWatch& errors() noexcept { return errors_; }
  [[nodiscard]] WorkspaceArena& workspace() noexcept { return workspace_; }

  /// The block behind some memory, or null if it is not this device's to track. Throws if it cannot be used here.
  [[nodiscard]] const SharedBlock* usable_block(Owner owner, std::string_view call) const;
  /// Throws if the stream is being captured, before a wait can spoil that.
  void require_not_captured(std::string_view call) const;
  /// Runs `wait`, which waits for the stream, and throws any data error.
  void wait(Callback<void()> wait);

  /// For the stream's share of the pool.
  void count_allocation(u64 bytes) noexcept;
  void count_release(u64 bytes) noexcept { allocated_ -= bytes; }
  [[nodiscard]] u64 allocated_bytes() const noexcept { return allocated_; }
  [[nodiscard]] u64 peak_bytes() const noexcept { return peak_; }
  void reset_peak_bytes() noexcept { peak_ = allocated_.load(); }

  /// Gives up everything that it holds.
  void close() noexcept;

 private:
  DeviceState* device_;
  Backend* backend_;
  u64 serial_;
  bool owned_;
  std::shared_ptr<Timeline> timeline_;
  BlockCache cache_;
  ErrorWatch errors_;
  WorkspaceArena workspace_;
  std::atomic<u64> allocated_ = 0;
  std::atomic<u64> peak_ = 0;
};

/// One piece of work on its way to a stream, or into the capture that the stream is part of.
class Submission {
 public:
  Submission(StreamState& stream, std::string_view call);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission() {
    if (!capture_) { stream_->timeline().advance(); }
  }

  [[nodiscard]] const std::shared_ptr<Capture>& capture() const noexcept { return capture_; }
  /// Whether the work is a trial, whose memory is saved as it is used.
  [[nodiscard]] bool is_trial() const noexcept { return backup_ != nullptr; }
  /// Checks memory that the work uses, and keeps it for as long as the work needs it.
  void use(u64 address, Owner owner) const;
  void use(const AnySpan& memory) const;
  /// The same, for a kernel's argument, which may be a struct with pointers inside.
  void use(const LaunchArgument& argument) const;

 private:
  StreamState* stream_;
  std::string_view call_;
  std::shared_ptr<Capture> capture_;
  Backup* backup_ = nullptr;
};

/// A device's streams.
class Streams {
 public:
  explicit Streams(DeviceState& device) : device_(&device) {}

  /// Each is attached once more, and must be given to `release`.
  [[nodiscard]] std::shared_ptr<StreamState> create();
  [[nodiscard]] std::shared_ptr<StreamState> borrow(CUstream handle);
  void release(StreamState& stream) noexcept;

  [[nodiscard]] std::vector<std::shared_ptr<StreamState>> all();
  /// Forgets finished streams that nobody uses, apart from the latest `spared` borrowed ones.
  void sweep(std::size_t spared) noexcept;
  /// Forgets them all. Their work must have finished.
  void close() noexcept;

 private:
  struct Entry {
    std::shared_ptr<StreamState> stream;
    /// The back end's number for a borrowed stream, which cannot be asked for under capture.
    std::optional<u64> identity;
    /// Whether the handle still means this stream.
    bool current = true;
  };

  [[nodiscard]] std::vector<std::shared_ptr<StreamState>> take_finished(std::size_t spared);

  DeviceState* device_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  // Held while `entries_` may lose or revive an entry. `mutex_` is taken inside it, and only briefly.
  std::mutex membership_;
};

}  // namespace ptxx::runtime
