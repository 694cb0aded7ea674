// What is about to be stored: a value, or an aggregate's members in braces.
#pragma once

#include <ptxx/dsl/values/operand.hpp>

namespace ptxx::detail {

template <class T, std::size_t Index>
struct MemberTypeOf : std::type_identity<typename Members<T>::template Type<Index>> {};

template <std::size_t Index>
struct MemberTypeOf<Dynamic, Index> : std::type_identity<Dynamic> {};

template <class T, std::size_t Index = 0>
using MemberType = typename MemberTypeOf<T, Index>::type;

struct Evaluated {
  Handle value;
  Location where;

  explicit Evaluated(Handle handle) : value(handle) {}
};

template <class T>
struct Stored;

using Finish = Handle (*)(Handle, Location);

template <class Root>
struct Whole : Root {
  Whole(Adopt /*tag*/, Handle handle) : Root(handle) {}
};

template <class Root, Finish Then, class T, class Indices>
struct FromBraces;

// Each member converts to its parameter before C++ evaluates the next, so `{s, bump(s)}` reads `s` first.
template <class Root, Finish Then, class T, std::size_t... Index>
struct FromBraces<Root, Then, T, std::index_sequence<Index...>> : Root {
  FromBraces(Adopt /*tag*/, Handle handle) : Root(handle) {}
  FromBraces(const Stored<MemberType<T, Index>>&... members) : Root(joined(members...)) {}

 private:
  template <class... Rest>
  static Handle joined(const Evaluated& first, const Rest&... rest) {
    const std::array<Handle, sizeof...(Index)> values{first.value, rest.value...};
    return Then(from_members(layout_of<T>(), values, first.where), first.where);
  }
};

template <class Root, Finish Then, class T>
struct BaseFor : std::type_identity<Whole<Root>> {};

// One member alone in braces would be the whole.
template <class Root, Finish Then, class T>
  requires(Describe<T>::is_reflected && Members<T>::count > 1)
struct BaseFor<Root, Then, T>
    : std::type_identity<FromBraces<Root, Then, T, std::make_index_sequence<Members<T>::count>>> {};

// `Root`, which is made from a handle, with a constructor from the members of `T` if it has any.
template <class Root, Finish Then, class T>
using WithBraces = typename BaseFor<Root, Then, T>::type;

// An operator cannot have a default argument, so its right side converts to this, which learns the line.
template <class T>
struct Stored : WithBraces<Evaluated, noted, T> {
  using Base = WithBraces<Evaluated, noted, T>;
  using Base::Base;

  template <ScalarType X>
  Stored(X number, Location line = Location::current()) : Base(Adopt{}, value_to_store<T>(number)) {
    this->where = line;
  }

  template <SourceFor<T> X>
    requires ByReference<X>
  Stored(X&& operand, Location line = Location::current())
      : Base(Adopt{}, value_to_store<T>(std::forward<X>(operand), line)) {
    this->where = line;
  }
};

}  // namespace ptxx::detail
