// A thread that waits for jobs.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace ptxx::runtime::driver {

/// Work under way on another thread. Destroying it waits, since the work refers to its starter's variables.
class Job {
 public:
  explicit Job(std::future<void> done) : done_(std::move(done)) {}
  Job(Job&&) = default;
  Job& operator=(Job&&) = delete;
  ~Job() {
    if (done_.valid()) { done_.wait(); }
  }

  /// Waits, and throws what the work threw.
  void finish() { done_.get(); }

 private:
  std::future<void> done_;
};

/// Starting a thread, and its first driver call, take as long as copying several megabytes, so threads are kept.
class Worker {
 public:
  /// The previous job must have finished.
  [[nodiscard]] Job start(std::packaged_task<void()> job) {
    Job started{job.get_future()};
    const std::scoped_lock lock{mutex_};
    job_ = std::move(job);
    has_job_.notify_one();
    return started;
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    while (has_job_.wait(lock, stop, [&] { return job_.valid(); })) {
      std::packaged_task<void()> job = std::move(job_);
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::packaged_task<void()> job_;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace ptxx::runtime::driver
