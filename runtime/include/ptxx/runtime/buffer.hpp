// Owners of device memory and of pinned host memory.
#pragma once

#include <ptxx/runtime/span.hpp>

#include <memory>
#include <utility>

namespace ptxx {
namespace runtime {

/// Owns one allocation of any type, and keeps its device open.
class Storage {
 public:
  Storage() = default;
  Storage(std::shared_ptr<DeviceState> device, const AnySpan& bytes) noexcept
      : device_(std::move(device)), bytes_(bytes) {}
  Storage(Storage&& other) noexcept : device_(std::move(other.device_)), bytes_(std::exchange(other.bytes_, {})) {}
  Storage& operator=(Storage&& other) noexcept {
    Storage taken{std::move(other)};
    device_.swap(taken.device_);
    std::swap(bytes_, taken.bytes_);
    return *this;
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] const AnySpan& bytes() const noexcept { return bytes_; }

 private:
  std::shared_ptr<DeviceState> device_;
  AnySpan bytes_;
};

}  // namespace runtime

/// A `Span` that owns its memory. It may be destroyed while work on any ptxx stream still uses it.
template <class T>
class Buffer : public Span<T> {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "device memory holds only trivially copyable types");

 public:
  Buffer() = default;
  explicit Buffer(runtime::Storage storage) noexcept : Span<T>(storage.bytes()), storage_(std::move(storage)) {}
  Buffer(Buffer&& other) noexcept : Span<T>(other.take_view()), storage_(std::move(other.storage_)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    Span<T>::operator=(other.take_view());
    storage_ = std::move(other.storage_);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() = default;

  /// A view of all of it.
  [[nodiscard]] Span<T> span() const noexcept { return Span<T>{storage_.bytes()}; }

 private:
  Span<T> take_view() noexcept { return std::exchange(static_cast<Span<T>&>(*this), {}); }

  runtime::Storage storage_;
};

/// Page-locked host memory: a range to the host, and a `Span` to kernels and to `Stream::copy`.
template <class T>
class PinnedBuffer : public Buffer<T> {
 public:
  using Buffer<T>::Buffer;

  [[nodiscard]] T* begin() const noexcept { return reinterpret_cast<T*>(this->address()); }
  [[nodiscard]] T* end() const noexcept { return begin() + this->size(); }
  T& operator[](std::size_t index) const noexcept { return begin()[index]; }
};

}  // namespace ptxx
