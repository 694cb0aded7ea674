// Views of device memory.
#pragma once

#include <ptxx/emit/scalars.hpp>
#include <ptxx/runtime/handles.hpp>

#include <type_traits>

namespace ptxx {
namespace runtime {

/// Names the buffer behind a view, and can tell when that buffer is gone. Other people's memory has no slot.
struct Owner {
  Slot* slot = nullptr;
  u64 generation = 0;
};

/// Notes that the buffer's address has left ptxx's sight, so that any stream may be using it.
void note_escape(Owner owner) noexcept;
[[noreturn]] void throw_outside_span(u64 offset, u64 count, u64 size);

constexpr void require_inside(u64 offset, u64 count, u64 size) {
  if (offset > size || count > size - offset) { throw_outside_span(offset, count, size); }
}

}  // namespace runtime

/// A view of device memory with no element type. Any `Span` or `Buffer` converts to one.
class AnySpan {
 public:
  constexpr AnySpan() = default;
  /// Wraps other people's device memory.
  constexpr AnySpan(u64 address, u64 bytes, runtime::Owner owner = {}) noexcept
      : address_(address), bytes_(bytes), owner_(owner) {}

  /// For alignment and overlap. Give kernels the span itself, so that ptxx sees which memory they use.
  [[nodiscard]] constexpr u64 address() const noexcept { return address_; }
  [[nodiscard]] constexpr u64 size_bytes() const noexcept { return bytes_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return bytes_ == 0; }
  /// How the runtime finds the buffer.
  [[nodiscard]] constexpr runtime::Owner owner() const noexcept { return owner_; }

  /// `bytes` bytes from byte `offset`. Throws a `length` error unless they are all inside.
  [[nodiscard]] constexpr AnySpan subspan(u64 offset, u64 bytes) const {
    runtime::require_inside(offset, bytes, bytes_);
    return {address_ + offset, bytes, owner_};
  }
  /// Whether the two have a byte in common.
  [[nodiscard]] constexpr bool overlaps(const AnySpan& other) const noexcept {
    return !empty() && !other.empty() && address_ < other.address_ + other.bytes_ && other.address_ < address_ + bytes_;
  }
  /// Whether both are views of live buffers, and those are on different devices.
  [[nodiscard]] bool on_other_device_than(const AnySpan& other) const noexcept;

 private:
  u64 address_ = 0;
  u64 bytes_ = 0;
  runtime::Owner owner_;
};

/// A view of `size()` elements in device memory. Using one after its buffer is gone throws a `fault` error.
template <class T>
class Span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  constexpr Span() = default;
  /// Wraps other people's device memory.
  Span(T* pointer, std::size_t count) noexcept : bytes_(reinterpret_cast<u64>(pointer), count * sizeof(T)) {}
  /// Views untyped memory as elements.
  constexpr explicit Span(const AnySpan& bytes) noexcept : bytes_(bytes) {}
  template <class Mutable>
    requires(std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>)
  constexpr Span(const Span<Mutable>& other) noexcept : bytes_(other) {}

  /// The same memory, as bytes.
  constexpr operator AnySpan() const noexcept { return bytes_; }

  /// The device pointer. Once it has been taken, the buffer's memory is reused only after every stream's work.
  [[nodiscard]] T* data() const noexcept {
    runtime::note_escape(bytes_.owner());
    return reinterpret_cast<T*>(bytes_.address());
  }
  /// The address as a number, for alignment and overlap.
  [[nodiscard]] constexpr u64 address() const noexcept { return bytes_.address(); }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return bytes_.size_bytes() / sizeof(T); }
  [[nodiscard]] constexpr std::size_t size_bytes() const noexcept { return bytes_.size_bytes(); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  /// `count` elements from `offset`. Throws a `length` error unless they are all inside.
  [[nodiscard]] constexpr Span subspan(std::size_t offset, std::size_t count) const {
    runtime::require_inside(offset, count, size());
    return Span{AnySpan{address() + offset * sizeof(T), count * sizeof(T), bytes_.owner()}};
  }
  /// The elements from `offset` to the end.
  [[nodiscard]] constexpr Span subspan(std::size_t offset) const {
    return subspan(offset, offset < size() ? size() - offset : 0);
  }

 private:
  AnySpan bytes_;
};

}  // namespace ptxx
