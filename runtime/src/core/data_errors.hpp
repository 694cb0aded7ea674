// The status words that kernels record data errors in, and how those become exceptions.
#pragma once

#include "core/memory.hpp"

#include <set>

namespace ptxx::runtime {

/// It lives in device memory, where a flood of atomics is cheap.
struct StatusWord {
  SharedBlock block;
  /// Whether somebody else's graph may write it at any time, so that every wait must look.
  std::atomic<bool> standing = false;
};

/// A word that is clear by the time that the stream's next work runs, or under capture at once.
[[nodiscard]] std::shared_ptr<StatusWord> make_status_word(StreamState& stream,
                                                           const std::shared_ptr<Capture>& capture);

/// The texts of a device's data errors, and the errors that nobody collected.
class ErrorBook {
 public:
  void learn(const std::vector<emit::ErrorMessage>& messages);
  [[nodiscard]] Error error_for(u64 status);
  void abandon(u64 status);
  /// Prints the abandoned errors on standard error.
  void report(std::string_view device_name);

 private:
  std::mutex mutex_;
  std::unordered_map<u32, std::set<std::string>> texts_;
  std::vector<u64> abandoned_;
  u64 abandoned_count_ = 0;
};

/// The status words that one stream's next wait must read.
class ErrorWatch {
 public:
  /// Runs `launch` with the address of the stream's own word.
  void launch_with_status(StreamState& stream, Callback<void(u64)> launch);
  void watch(const std::shared_ptr<StatusWord>& word);
  [[nodiscard]] bool is_armed() const noexcept { return armed_; }

  /// Runs `wait`, which waits for the stream, and throws the error that its work recorded, if any.
  void wait_and_throw(StreamState& stream, Callback<void()> wait);
  /// Reads the words of a stream whose work has finished. With `abandon`, moves any error to the device's book.
  /// Returns whether nothing is left to collect.
  bool settle(DeviceState& device, bool abandon);
  /// Gives up its memory, which refers back to the stream.
  void close() noexcept;

 private:
  void add(const std::shared_ptr<StatusWord>& word);
  [[nodiscard]] u64 read_and_clear(StreamState& stream, Callback<void()> wait);

  // Held through a wait, so that no kernel can record an error between the reading of a word and its clearing.
  std::mutex mutex_;
  std::shared_ptr<StatusWord> own_;
  std::set<std::shared_ptr<StatusWord>> watched_;
  std::atomic<bool> armed_ = false;
};

}  // namespace ptxx::runtime
