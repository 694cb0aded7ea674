// A reference to a callable, for passing lambdas into compiled code.
#pragma once

#include <concepts>
#include <type_traits>

namespace ptxx::runtime {

template <class Signature>
class Callback;

/// Refers to a named callable, which must outlive it. Temporaries are refused, because they would not.
template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  Callback() = default;

  template <class Callable>
    requires(!std::same_as<std::remove_const_t<Callable>, Callback> && std::invocable<Callable&, Arguments...>)
  Callback(Callable& callable) noexcept
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) {
          return static_cast<Result>((*static_cast<Callable*>(const_cast<void*>(erased)))(arguments...));
        }) {}

  explicit operator bool() const noexcept { return call_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_ = nullptr;
  Result (*call_)(const void*, Arguments...) = nullptr;
};

}  // namespace ptxx::runtime
