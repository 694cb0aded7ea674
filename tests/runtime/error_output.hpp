// Reading what a test writes to standard error.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>

namespace ptxx::inline testing {

/// Collects standard error, that of child processes too, while it is in scope.
class CapturedErrorOutput {
 public:
  CapturedErrorOutput() { dup2(file_, STDERR_FILENO); }
  CapturedErrorOutput(const CapturedErrorOutput&) = delete;
  CapturedErrorOutput& operator=(const CapturedErrorOutput&) = delete;
  ~CapturedErrorOutput() {
    dup2(original_, STDERR_FILENO);
    close(original_);
    close(file_);
  }

  [[nodiscard]] std::string text() const {
    std::string all(static_cast<std::size_t>(lseek(file_, 0, SEEK_END)), '\0');
    return pread(file_, all.data(), all.size(), 0) < 0 ? "cannot read standard error" : all;
  }

 private:
  int original_ = dup(STDERR_FILENO);
  int file_ = memfd_create("stderr", 0);
};

}  // namespace ptxx::inline testing
