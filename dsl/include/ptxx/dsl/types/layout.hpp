// Element types as values: how scalars, arrays and structs lie in memory.
#pragma once

#include <ptxx/dsl/types/reflection.hpp>

#include <optional>
#include <span>

namespace ptxx {

/// A type, chosen at run time: a scalar, or an aggregate of members. It is a pointer-sized handle that never dangles.
/// Two layouts are equal when their members and offsets are.
class Layout {
 public:
  /// One of the direct parts of an aggregate.
  struct Member;
  /// One of the scalars that a value consists of, at any depth.
  struct Leaf {
    u32 offset;
    Scalar scalar;
  };

  /// The most leaves in one layout.
  static constexpr u32 max_leaves = 4096;

  Layout(Scalar scalar);  // NOLINT(google-explicit-constructor): a scalar is a layout
  /// A struct whose members do not overlap and are aligned.
  static Layout structure(u32 size, u32 alignment, std::span<const Member> members);
  /// The same, but `opaque` where that would throw, as for bit-fields and packed structs.
  static Layout structure_or_opaque(u32 size, u32 alignment, std::span<const Member> members);
  /// A struct with these members, padded as C++ would.
  static Layout tuple(std::span<const Layout> members);
  /// `count` elements, as `std::array`.
  static Layout array(Layout element, u32 count);
  /// Bytes that are only ever moved, as the widest words that the alignment allows.
  static Layout opaque(u32 size, u32 alignment);
  /// `f16x2` or `bf16x2`, whose one member is the `u32` that holds both halves.
  static Layout pair_of(Scalar half);

  /// False for an aggregate, and for `f16x2` and `bf16x2`.
  [[nodiscard]] bool is_scalar() const;
  /// Throws a `type` error for an aggregate.
  [[nodiscard]] Scalar scalar() const;
  /// For `f16x2` and `bf16x2`, the type of the halves.
  [[nodiscard]] std::optional<Scalar> paired() const;
  /// In bytes, as `sizeof` and `alignof`.
  [[nodiscard]] u32 size() const;
  [[nodiscard]] u32 alignment() const;
  /// None for a scalar.
  [[nodiscard]] std::span<const Member> members() const;
  /// Its scalars, in the order of its members. A scalar is its own.
  [[nodiscard]] std::span<const Leaf> leaves() const;
  /// Such as "u32" or "{f32, u8}".
  [[nodiscard]] std::string_view name() const;

  friend bool operator==(Layout, Layout) = default;

 private:
  struct Data;
  explicit Layout(const Data* data) : data_(data) {}

  [[noreturn]] void refuse_aggregate() const;

  static const std::array<Data, 13> scalars_;
  const Data* data_;
};

struct Layout::Member {
  u32 offset;
  Layout layout;
};

struct Layout::Data {
  u32 size = 0;
  u32 alignment = 0;
  std::span<const Member> members;
  std::span<const Leaf> leaves;
  std::string_view name;
  std::optional<Scalar> paired;
  Scalar scalar = Scalar::boolean;
};

// Tracing asks these dozens of times for each instruction.
inline Layout::Layout(Scalar scalar) : data_(scalars_.data() + static_cast<u8>(scalar)) {}
inline bool Layout::is_scalar() const { return data_->members.empty(); }
inline Scalar Layout::scalar() const {
  if (!is_scalar()) { refuse_aggregate(); }
  return data_->scalar;
}
inline std::optional<Scalar> Layout::paired() const { return data_->paired; }
inline u32 Layout::size() const { return data_->size; }
inline u32 Layout::alignment() const { return data_->alignment; }
inline std::span<const Layout::Member> Layout::members() const { return data_->members; }
inline std::span<const Layout::Leaf> Layout::leaves() const { return data_->leaves; }
inline std::string_view Layout::name() const { return data_->name; }

/// The element type of `AnyValue`, `AnyVar` and `AnyPointer`: known only while tracing.
struct Dynamic;

/// Tells how a C++ type lies in memory, with `static Layout layout()`. It knows scalars, arrays, tuples and every
/// trivially copyable struct. It finds the members of an aggregate that has up to 16 and no base; any other struct
/// is only moved whole, unless a specialisation gives `layout_of_members`.
template <class T>
struct Describe;

/// A type that device values can have.
template <class T>
concept Element = requires { Describe<std::remove_cv_t<T>>::layout(); };

/// The layout of a C++ type.
template <Element T>
Layout layout_of() {
  if constexpr (ScalarType<std::remove_cv_t<T>>) {
    return scalar_of<std::remove_cv_t<T>>;
  } else {
    static const Layout layout = Describe<std::remove_cv_t<T>>::layout();
    return layout;
  }
}

template <ScalarType T>
struct Describe<T> {
  static Layout layout() { return scalar_of<T>; }
};

template <PairType T>
struct Describe<T> {
  static Layout layout() { return Layout::pair_of(scalar_of<decltype(T::low)>); }
};

/// A pointer in a struct points to global memory.
template <class T>
struct Describe<T*> {
  static constexpr bool is_constant = false;
  static Layout layout() { return Scalar::u64; }
};

template <Element T, std::size_t Count>
struct Describe<std::array<T, Count>> {
  static constexpr bool is_reflected = true;
  static Layout layout() { return Layout::array(layout_of<T>(), Count); }
};

/// The layout of `T` with these members, such as `&T::x`.
template <class T, class... Ms, class... Classes>
Layout layout_of_members(Ms Classes::*... members) {
  const std::array all{Layout::Member{detail::offset_of<T>(members), layout_of<detail::Normal<Ms>>()}...};
  return Layout::structure(sizeof(T), alignof(T), all);
}

namespace detail {

template <class T>
concept MovesAsBytes = std::is_trivially_copyable_v<T> || (is_tuple<T> && std::is_trivially_copy_constructible_v<T> &&
                                                           std::is_trivially_destructible_v<T>);

template <class T>
concept Composite = (std::is_class_v<T> || std::is_union_v<T>) && !std::same_as<T, Dynamic> && !ScalarType<T> &&
                    !PairType<T> && !std::is_empty_v<T> && MovesAsBytes<T>;

template <class T, class... Ms>
Layout reflected_layout(MemberList<T, Ms...> list) {
  if constexpr (sizeof...(Ms) != 0 && (Element<Ms> && ...)) {
    std::size_t index = 0;
    const std::array members{Layout::Member{list.offset(index++), layout_of<Ms>()}...};
    return Layout::structure_or_opaque(sizeof(T), alignof(T), members);
  } else {
    return Layout::opaque(sizeof(T), alignof(T));
  }
}

// The `count`, `Type<Index>` and `offset(index)` of a type's members.
template <class T>
struct Members : MemberList<T> {};

template <Composite T>
struct Members<T> : Reflected<T> {};

template <class T, std::size_t Count>
struct Members<std::array<T, Count>> {
  static constexpr std::size_t count = Count;
  template <std::size_t Index>
  using Type = T;

  static u32 offset(std::size_t index) { return static_cast<u32>(index * sizeof(T)); }
};

}  // namespace detail

template <detail::Composite T>
struct Describe<T> {
  // Whether a host value may stand in an expression. A closure must not, since it is an alternative to one.
  static constexpr bool is_constant = std::is_aggregate_v<T> || detail::is_tuple<T>;
  // Whether its members may be looked for, which a user's specialisation rules out.
  static constexpr bool is_reflected = true;
  static Layout layout() { return detail::reflected_layout(detail::Reflected<T>{}); }
};

}  // namespace ptxx
