// Element types as values: how scalars, arrays and structs lie in memory.
#pragma once

#include <ptxx/dsl/types/scalar.hpp>

#include <array>
#include <span>

namespace ptxx {

/// A type, chosen at run time: a scalar, or an aggregate of members. It is a pointer-sized handle that never dangles.
/// Two layouts are equal when their members and offsets are.
class Layout {
 public:
  struct Member;
  /// One of the scalars that a value consists of, at any depth.
  struct Leaf {
    u32 offset;
    Scalar scalar;
  };

  /// The most leaves in one layout.
  static constexpr u32 max_leaves = 4096;

  Layout(Scalar scalar);  // NOLINT(google-explicit-constructor): a scalar is a layout
  /// A struct whose members are in order, do not overlap and are aligned.
  static Layout structure(u32 size, u32 alignment, std::span<const Member> members);
  /// A struct with these members, padded as C++ would.
  static Layout tuple(std::span<const Layout> members);
  static Layout array(Layout element, u32 count);
  /// Bytes that are only ever moved, as the widest words that the alignment allows.
  static Layout opaque(u32 size, u32 alignment);

  [[nodiscard]] bool is_scalar() const;
  /// Throws a `type` error for an aggregate.
  [[nodiscard]] Scalar scalar() const;
  [[nodiscard]] u32 size() const;
  [[nodiscard]] u32 alignment() const;
  /// None for a scalar.
  [[nodiscard]] std::span<const Member> members() const;
  [[nodiscard]] std::span<const Leaf> leaves() const;
  /// Such as "u32" or "{f32, u8}".
  [[nodiscard]] std::string_view name() const;

  friend bool operator==(Layout, Layout) = default;

 private:
  struct Data;
  explicit Layout(const Data* data) : data_(data) {}

  const Data* data_;
};

struct Layout::Member {
  u32 offset;
  Layout layout;
};

/// The element type of `AnyValue`, `AnyVar` and `AnyPointer`: known only while tracing.
struct Dynamic;

/// Tells how a C++ type lies in memory, with `static Layout layout()`.
template <class T>
struct Describe;

/// A type that device values can have.
template <class T>
concept Element = requires { Describe<std::remove_cv_t<T>>::layout(); };

template <Element T>
Layout layout_of() {
  static const Layout layout = Describe<std::remove_cv_t<T>>::layout();
  return layout;
}

template <ScalarType T>
struct Describe<T> {
  static Layout layout() { return scalar_of<T>; }
};

template <Element T, std::size_t Count>
struct Describe<std::array<T, Count>> {
  template <std::size_t Index>
  using Member = T;

  static Layout layout() { return Layout::array(layout_of<T>(), Count); }
};

}  // namespace ptxx
