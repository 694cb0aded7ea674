// The arrays that a trace appends to, and those that the passes fill.
#pragma once

#include <ptxx/emit/pages.hpp>

#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace ptxx::detail {

// A vector of plain data that grows with `realloc`. That moves a large array by its pages, where `std::vector` would
// copy it into fresh ones.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Pile {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t index) { return items_.get()[index]; }
  const T& operator[](std::size_t index) const { return items_.get()[index]; }
  [[nodiscard]] std::span<T> part(std::size_t first, std::size_t count) { return {items_.get() + first, count}; }
  [[nodiscard]] std::span<const T> part(std::size_t first, std::size_t count) const {
    return {items_.get() + first, count};
  }

  // Appends items, which the caller must set.
  T* extend(std::size_t count = 1) {
    if (size_ + count > capacity_) [[unlikely]] { grow(size_ + count); }
    return items_.get() + std::exchange(size_, size_ + count);
  }

 private:
  // NOLINTBEGIN(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)
  struct Free {
    void operator()(T* items) const { std::free(items); }
  };

  [[gnu::noinline]] void grow(std::size_t needed) {
    // The allocator is quickest up to this size, which is enough for a short lambda.
    constexpr std::size_t first_bytes = 1024;
    const std::size_t capacity =
        capacity_ == 0 && needed * sizeof(T) <= first_bytes ? first_bytes / sizeof(T) : 2 * needed;
    void* const moved = std::realloc(items_.get(), capacity * sizeof(T));
    if (moved == nullptr) { throw std::bad_alloc{}; }
    static_cast<void>(items_.release());
    items_.reset(static_cast<T*>(moved));
    capacity_ = capacity;
    emit::prefer_huge_pages(moved, capacity * sizeof(T));
  }
  // NOLINTEND(cppcoreguidelines-no-malloc, cppcoreguidelines-owning-memory)

  std::unique_ptr<T, Free> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <class T>
struct HugePageAllocator {
  using value_type = T;

  T* allocate(std::size_t count) {
    T* const items = std::allocator<T>{}.allocate(count);
    emit::prefer_huge_pages(items, count * sizeof(T));
    return items;
  }
  void deallocate(T* items, std::size_t count) { std::allocator<T>{}.deallocate(items, count); }
  friend bool operator==(HugePageAllocator, HugePageAllocator) = default;
};

// A vector with an item for each instruction or register.
template <class T>
using Column = std::vector<T, HugePageAllocator<T>>;

}  // namespace ptxx::detail
