// `if_`, and the statements that jump.
#pragma once

#include <ptxx/dsl/values/operand.hpp>

#if !__has_builtin(__builtin_COLUMN)
#include <source_location>
#endif

namespace ptxx {
namespace detail {

// Drives the host loop that `if_` expands to: one pass for each of the two branches.
class Branch {
 public:
  // `start` comes before the condition.
  Branch(Mark start, Tested condition);
  ~Branch();
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;

  [[nodiscard]] bool tracing() const { return pass_ != Pass::done; }
  [[nodiscard]] bool in_first_branch() const { return pass_ == Pass::first; }
  void advance();

 private:
  enum class Pass : u8 { first, second, done };
  void open_second();
  void close();

  Location where_;
  Pass pass_ = Pass::first;
  u32 number_ = 0;
  u32 skip_first_ = 0;
  u32 skip_second_ = 0;
};

// Tells apart two jumps on one line.
#if __has_builtin(__builtin_COLUMN)
constexpr u32 current_column(u32 column = __builtin_COLUMN()) { return column; }
#else
constexpr u32 current_column(std::source_location where = std::source_location::current()) { return where.column(); }
#endif

}  // namespace detail

/// Leaves the innermost `while_`, or `for` over `range`, `grid_stride` or `unrolled`.
void break_(Location where = Location::current(), u32 column = detail::current_column());

/// Goes on to that loop's next iteration.
void continue_(Location where = Location::current(), u32 column = detail::current_column());

/// Ends the thread.
void exit_(Location where = Location::current());

}  // namespace ptxx

// From version 22, Clang's -Wpedantic reports `__COUNTER__` in the user's own code.
#if defined(__clang__) && __clang_major__ >= 22
#define PTXX_DETAIL_BEGIN_COUNTING \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")
#define PTXX_DETAIL_END_COUNTING _Pragma("clang diagnostic pop")
#else
#define PTXX_DETAIL_BEGIN_COUNTING
#define PTXX_DETAIL_END_COUNTING
#endif

#define PTXX_DETAIL_JOIN(a, b) a##b
#define PTXX_DETAIL_NAME(number) PTXX_DETAIL_JOIN(ptxx_construct_, number)
#define PTXX_DETAIL_IF(name, ...)                                                                                 \
  for (::ptxx::detail::Branch name{{::ptxx::Location::current()}, (__VA_ARGS__)}; name.tracing(); name.advance()) \
    if (name.in_first_branch())

/// `if` on the device, with an ordinary `else`. Both branches are traced, once each.
#define if_(...) \
  PTXX_DETAIL_BEGIN_COUNTING PTXX_DETAIL_IF(PTXX_DETAIL_NAME(__COUNTER__), __VA_ARGS__) PTXX_DETAIL_END_COUNTING
