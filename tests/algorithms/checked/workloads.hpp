// Every primitive in one shape, for the tests that treat them all alike.
#pragma once

#include <ptxx/runtime.hpp>

namespace ptxx::checked {

using Words = std::vector<u32>;

struct Workload {
  const char* name;
  /// Computes the start of `out`, which is as long as `in`, without waiting. There are at least 1000 words.
  void (*enqueue)(const Stream& stream, Span<const u32> in, Span<u32> out);
  /// The same on the host.
  Words (*expected)(Words in);
};

const std::vector<Workload>& workloads();

/// A workload with its input and the right answer.
class Exercise {
 public:
  Exercise(const Stream& stream, const Workload& workload, std::size_t length, u64 seed);

  /// Replaces the input, in the same memory.
  void redraw(u64 seed);
  /// Zeroes the output, and then runs the workload.
  void enqueue() const;
  /// These wait.
  [[nodiscard]] bool is_right() const;
  [[nodiscard]] bool input_is_intact() const;

 private:
  Stream stream_;
  const Workload* workload_;
  Buffer<u32> in_;
  Buffer<u32> out_;
  Words input_;
  Words expected_;
};

}  // namespace ptxx::checked
