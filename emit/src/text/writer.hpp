// Many short pieces appended to one string.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <array>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>

namespace ptxx::emit {

/// Gathers pieces in a buffer, because an instruction has twenty of them and `std::string::append` is a library call.
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  Writer& operator+=(char letter) {
    *room_for(1) = letter;
    ++used_;
    return *this;
  }

  Writer& operator+=(std::string_view text) {
    if (text.size() > buffer_.size()) {
      flush() += text;
      return *this;
    }
    char* next = room_for(text.size());
    for (const char letter : text) { *next++ = letter; }
    used_ += text.size();
    return *this;
  }

  /// `count` is at most `most_spaces`.
  void spaces(std::size_t count) {
    std::memset(room_for(most_spaces), ' ', most_spaces);
    used_ += count;
  }

  void decimal(i64 value) {
    constexpr std::size_t longest = 20;
    char* start = room_for(longest);
    used_ += static_cast<std::size_t>(std::to_chars(start, start + longest, value).ptr - start);
  }

  /// The length that the string has after `flush`.
  [[nodiscard]] std::size_t size() const { return out_.size() + used_; }

  /// Brings the string up to date.
  std::string& flush() {
    out_.append(buffer_.data(), used_);
    used_ = 0;
    return out_;
  }

  static constexpr std::size_t most_spaces = 64;

 private:
  char* room_for(std::size_t count) {
    if (count > buffer_.size() - used_) { flush(); }
    return buffer_.data() + used_;
  }

  std::string& out_;
  std::array<char, 1024> buffer_{};
  std::size_t used_ = 0;
};

}  // namespace ptxx::emit
