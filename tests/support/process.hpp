// The test program's own output and environment.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

namespace ptxx::inline testing {

/// Collects what is written to a file descriptor, by child processes too, while it is in scope.
template <int Descriptor>
class Captured {
 public:
  Captured() {
    static_cast<void>(std::fflush(nullptr));
    dup2(file_, Descriptor);
  }
  Captured(const Captured&) = delete;
  Captured& operator=(const Captured&) = delete;
  ~Captured() {
    dup2(original_, Descriptor);
    close(original_);
    close(file_);
  }

  [[nodiscard]] std::string text() const {
    static_cast<void>(std::fflush(nullptr));
    std::string all(static_cast<std::size_t>(lseek(file_, 0, SEEK_END)), '\0');
    return pread(file_, all.data(), all.size(), 0) < 0 ? "cannot read the output" : all;
  }

 private:
  int original_ = dup(Descriptor);
  int file_ = memfd_create("captured", 0);
};

using CapturedOutput = Captured<STDOUT_FILENO>;
using CapturedErrorOutput = Captured<STDERR_FILENO>;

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
