// Many short pieces appended to one string.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>

namespace ptxx::emit {

/// A text of up to 31 letters, which is copied in one fixed move.
class ShortText {
 public:
  static constexpr std::size_t capacity = 31;

  constexpr ShortText() = default;
  constexpr explicit ShortText(std::string_view text) : size_(static_cast<u8>(text.size())) {
    for (std::size_t index = 0; index < text.size(); ++index) { letters_.at(index) = text[index]; }
  }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }

 private:
  std::array<char, capacity> letters_{};
  u8 size_ = 0;
};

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

  [[gnu::always_inline]] Writer& operator+=(const ShortText& text) {
    char* const start = room_for(sizeof text);
    used_ += text.size();
    std::memcpy(start, &text, sizeof text);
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

  /// Most numbers are those of registers. This spells one of up to eight digits without a loop.
  [[gnu::always_inline]] void decimal(u32 value) {
    if (value >= 100'000'000) { return decimal(i64{value}); }
    // Each step splits every lane of the word into its higher and its lower digits.
    const u64 fours = value / 10'000 | u64{value % 10'000} << 32;
    const u64 hundreds = fours * 5243 >> 19 & 0x7f'0000007f;
    const u64 twos = hundreds | (fours - 100 * hundreds) << 16;
    const u64 tens = twos * 103 >> 10 & 0xf'000f'000f'000f;
    const u64 digits = tens | (twos - 10 * tens) << 8;
    const auto zeros = static_cast<u32>(std::countr_zero(digits | u64{1} << 56)) / 8;
    const u64 letters = (digits | 0x3030303030303030) >> 8 * zeros;
    char* const start = room_for(sizeof letters);
    used_ += sizeof letters - zeros;
    std::memcpy(start, &letters, sizeof letters);
  }

  /// The length that the string has after `flush`.
  [[nodiscard]] std::size_t size() const { return out_.size() + used_; }

  /// Brings the string up to date.
  [[gnu::noinline]] std::string& flush() {
    out_.append(buffer_.data(), used_);
    used_ = 0;
    return out_;
  }

  static constexpr std::size_t most_spaces = 64;

 private:
  [[gnu::always_inline]] char* room_for(std::size_t count) {
    if (used_ > buffer_.size() - count) [[unlikely]] { flush(); }
    return buffer_.data() + used_;
  }

  std::string& out_;
  std::array<char, 1024> buffer_{};
  std::size_t used_ = 0;
};

}  // namespace ptxx::emit
