// Finds the members of a user's struct, with no help from the user.
#pragma once

#include <ptxx/dsl/types/scalar.hpp>

#include <array>
#include <tuple>

namespace ptxx::detail {

template <class T>
inline constexpr bool is_tuple = false;
template <class... Ts>
inline constexpr bool is_tuple<std::tuple<Ts...>> = true;
template <class First, class Second>
inline constexpr bool is_tuple<std::pair<First, Second>> = true;

template <class T>
struct AnyBaseOf {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
  operator Base() const;  // NOLINT(google-explicit-constructor): it probes for implicit conversions
};

// Each `{}` initialises exactly one member, even an array, so the longest list that compiles counts them.
template <class T>
concept Reflectable = std::is_aggregate_v<T> && !std::is_union_v<T> && !requires { T{AnyBaseOf<T>{}}; } &&
                      !requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}; };

// clang-format off
#define PTXX_UNWRAP(...) __VA_ARGS__
#define PTXX_TRY(braces, ...)                          \
  if constexpr (requires { T{PTXX_UNWRAP braces}; }) { \
    const auto& [__VA_ARGS__] = object;                \
    return visit(__VA_ARGS__);                         \
  } else

// Calls `visit` with the object's members, or with none if they cannot be found.
template <class T, class Visit>
auto visit_members([[maybe_unused]] const T& object, Visit visit) {
  if constexpr (is_tuple<T>) {
    return std::apply(visit, object);
  } else if constexpr (!Reflectable<T>) {
    return visit();
  } else
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l, m)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k, l)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j, k)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i, j)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h, i)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g, h)
  PTXX_TRY(({}, {}, {}, {}, {}, {}, {}), a, b, c, d, e, f, g)
  PTXX_TRY(({}, {}, {}, {}, {}, {}), a, b, c, d, e, f)
  PTXX_TRY(({}, {}, {}, {}, {}), a, b, c, d, e)
  PTXX_TRY(({}, {}, {}, {}), a, b, c, d)
  PTXX_TRY(({}, {}, {}), a, b, c)
  PTXX_TRY(({}, {}), a, b)
  PTXX_TRY(({}), a)
  { return visit(); }
}

#undef PTXX_UNWRAP
#undef PTXX_TRY
// clang-format on

// The type that a member has on the device.
template <class Member>
struct Normalise : std::remove_cv<Member> {};
template <class T, std::size_t Count>
struct Normalise<T[Count]>  // NOLINT(*-avoid-c-arrays): users' structs have them
    : std::type_identity<std::array<typename Normalise<T>::type, Count>> {};
template <class Member>
using Normal = typename Normalise<Member>::type;

// Memory in which to take members' addresses.
template <class T>
const T& specimen() {
  alignas(T) static std::array<std::byte, sizeof(T)> bytes{};
  return *reinterpret_cast<const T*>(bytes.data());
}

// A bit-field arrives as a copy, so its offset is outside the struct.
template <class T>
u32 offset_in_specimen(const void* member) {
  const u64 offset = __builtin_bit_cast(u64, member) - __builtin_bit_cast(u64, __builtin_addressof(specimen<T>()));
  return static_cast<u32>(offset < sizeof(T) ? offset : sizeof(T));
}

template <class T, class Member, class Class>
u32 offset_of(Member Class::* member) {
  return offset_in_specimen<T>(__builtin_addressof(specimen<T>().*member));
}

// The members of `T`.
template <class T, class... Ms>
struct MemberList {
  static constexpr std::size_t count = sizeof...(Ms);
  template <std::size_t Index>
  using Type = typename TypeAt<static_cast<int>(Index), Ms..., void>::type;

  static u32 offset(std::size_t index) {
    const auto offsets = [](const auto&... members) {
      return std::array<u32, count>{offset_in_specimen<T>(__builtin_addressof(members))...};
    };
    return visit_members(specimen<T>(), offsets).at(index);
  }
};

template <class T>
struct ListMembers {
  template <class... Ms>
  MemberList<T, Normal<Ms>...> operator()(const Ms&... /*members*/) const {
    return {};
  }
};

template <class T>
using Reflected = decltype(visit_members(std::declval<const T&>(), ListMembers<T>{}));

}  // namespace ptxx::detail
