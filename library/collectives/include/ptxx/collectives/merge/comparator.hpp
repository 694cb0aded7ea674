// The dynamically typed form of a comparator.
#pragma once

#include <ptxx/collectives/operators.hpp>

namespace ptxx {

/// Whether one key goes before another: one of `ops`, or a reference to a function, which must outlive this.
class Comparator {
 public:
  /// Refers to a function of two `Value<T>`s.
  template <class T = Dynamic, class Less>
  static Comparator over(const Less& less) {
    return {__builtin_bit_cast(const void*, &less),
            [](const void* object, const AnyValue& a, const AnyValue& b) -> Value<bool> {
              return (*__builtin_bit_cast(const Less*, object))(Value<T>{a}, Value<T>{b});
            }};
  }

  /// Whether `a` goes before `b`.
  Value<bool> operator()(const AnyValue& a, const AnyValue& b) const { return call_(object_, a, b); }

 private:
  using Call = Value<bool> (*)(const void*, const AnyValue&, const AnyValue&);
  Comparator(const void* object, Call call) : object_(object), call_(call) {}

  const void* object_;
  Call call_;
};

/// The type of `ops::less`, which a call without a comparator uses.
using Ascending = BuiltinOperator<Builtin::less>;

}  // namespace ptxx
