// The test program's own standard error and environment.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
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

/// Sets an environment variable until it goes out of scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* const old = std::getenv(name)) { old_ = old; }
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace ptxx::inline testing
