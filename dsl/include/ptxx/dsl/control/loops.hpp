// `while_`, and the ranges for `for`.
#pragma once

#include <ptxx/dsl/control/branch.hpp>
#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {

/// How the PTX assembler may treat a loop.
struct LoopOptions {
  /// False keeps the body as one copy, for less code and fewer registers.
  bool unroll = true;
};

namespace detail {

// Drives the host loop that `while_` expands to, whose body runs once.
class WhileLoop {
 public:
  explicit WhileLoop(Location where);
  ~WhileLoop();
  WhileLoop(const WhileLoop&) = delete;
  WhileLoop& operator=(const WhileLoop&) = delete;

  [[nodiscard]] bool tracing() const { return !closed_; }
  // Always true, since the body is always traced.
  bool enter_if(Tested condition);
  void advance();

 private:
  Location where_;
  bool closed_ = false;
};

struct Bounds {
  Handle begin;
  Handle end;
  Handle step;
};

namespace plain {

Bounds range_bounds(Handle begin, Handle end, Handle step, Location where);
Bounds grid_stride_bounds(Handle count, Location where);

}  // namespace plain

struct LoopEnd {};

// The iterator of a counted loop, whose body runs once on the host.
class CountedLoop {
 public:
  CountedLoop(const Bounds& bounds, LoopOptions options, Location where);
  ~CountedLoop();
  CountedLoop(const CountedLoop&) = delete;
  CountedLoop& operator=(const CountedLoop&) = delete;

  bool operator==(LoopEnd /*end*/) const { return closed_; }
  void operator++();

 protected:
  [[nodiscard]] Handle index() const { return index_; }

 private:
  Location where_;
  Handle counter_;
  Handle step_;
  Handle limit_;
  Handle index_;
  bool may_wrap_ = false;
  bool closed_ = false;
};

template <class T>
struct [[nodiscard]] Range {
  struct Iterator : CountedLoop {
    using CountedLoop::CountedLoop;
    Value<T> operator*() const { return {Adopt{}, index()}; }
  };

  Bounds bounds;
  LoopOptions options;
  Location where;

  [[nodiscard]] Iterator begin() const { return {bounds, options, where}; }
  [[nodiscard]] LoopEnd end() const { return {}; }
};

// The type in which a loop counts. A host step only has to fit it.
constexpr Typing range_rule(OperandType begin, OperandType end, OperandType step) {
  const Typing compared = operation_rule(Operation::less, begin, end);
  if (compared.refusal != Refusal::none) { return compared; }
  const Typing ends = operation_rule(Operation::bit_or, begin, end);
  const Typing all = operation_rule(Operation::bit_or, ends.result, step);
  if (ends.refusal != Refusal::none || (step.host && all.refusal == Refusal::none)) { return ends; }
  const bool loses_sign = all.refusal == Refusal::none && is_signed(ends.common) && !is_signed(all.common) &&
                          all.result.category == Category::scalar &&
                          ((!begin.host && !begin.non_negative) || (!end.host && !end.non_negative));
  return loses_sign ? Typing{.refusal = Refusal::mixed_signs} : all;
}

template <class Begin, class End, class Step>
struct RangeOf {
  static constexpr Typing typing = range_rule(type_of<Begin>, type_of<End>, type_of<Step>);
  static_assert(Allowed<typing.refusal>::value);
  using type = Range<ResultType<typing.result>>;
};

// The iterator of `unrolled`, whose body runs once for each index.
class UnrolledLoop {
 public:
  UnrolledLoop(int begin, int end, Location where);
  ~UnrolledLoop();
  UnrolledLoop(const UnrolledLoop&) = delete;
  UnrolledLoop& operator=(const UnrolledLoop&) = delete;

  bool operator==(LoopEnd /*end*/) const { return index_ >= end_; }
  int operator*() const { return index_; }
  void operator++();

 private:
  int index_;
  int end_;
  Location where_;
};

struct [[nodiscard]] UnrolledRange {
  int first;
  int last;
  Location where;

  [[nodiscard]] UnrolledLoop begin() const { return {first, last, where}; }
  [[nodiscard]] static LoopEnd end() { return {}; }
};

template <class Begin, class End, class Step>
auto make_range(Begin&& begin, End&& end, Step&& step, LoopOptions options, Location where) {
  const Handle first = evaluate(std::forward<Begin>(begin));
  const Handle last = evaluate(std::forward<End>(end));
  return typename RangeOf<Begin, End, Step>::type{range_bounds(first, last, evaluate(std::forward<Step>(step)), where),
                                                  options, where};
}

}  // namespace detail

#define PTXX_RANGE(begin_kind, begin_type, end_kind, end_type, step_kind, step_type)                                 \
  template <begin_kind Begin, end_kind End, step_kind Step = int>                                                    \
  auto range(begin_type begin, end_type end, step_type step = 1, LoopOptions options = {},                           \
             Location where = Location::current()) {                                                                 \
    return detail::make_range(std::forward<Begin>(begin), std::forward<End>(end), std::forward<Step>(step), options, \
                              where);                                                                                \
  }
#define PTXX_RANGES(begin_kind, begin_type, end_kind, end_type)            \
  PTXX_RANGE(begin_kind, begin_type, end_kind, end_type, ScalarType, Step) \
  PTXX_RANGE(begin_kind, begin_type, end_kind, end_type, DeviceOperand, Step&&)

/// `range(begin, end [, step [, options]])`: the integers from `begin` up to `end`, or down to it if the step is
/// negative, without `end`. The index has the bounds' common type and never wraps. A step of zero on the device gives
/// no iterations.
PTXX_RANGES(ScalarType, Begin, ScalarType, End)
PTXX_RANGES(ScalarType, Begin, DeviceOperand, End&&)
PTXX_RANGES(DeviceOperand, Begin&&, ScalarType, End)
PTXX_RANGES(DeviceOperand, Begin&&, DeviceOperand, End&&)

#undef PTXX_RANGE
#undef PTXX_RANGES

/// The integers from 0 up to `count`.
template <DeviceOperand Count>
auto range(Count&& count, Location where = Location::current()) {
  return detail::make_range(0, std::forward<Count>(count), 1, {}, where);
}

template <ScalarType Count>
auto range(Count count, Location where = Location::current()) {
  return detail::make_range(0, count, 1, {}, where);
}

/// This thread's share of the integers from 0 up to `count`: `global_index()`, then steps of the whole grid.
template <DeviceOperand Count>
auto grid_stride(Count&& count, LoopOptions options = {}, Location where = Location::current()) {
  return typename detail::RangeOf<int, Count, int>::type{
      detail::grid_stride_bounds(detail::evaluate(std::forward<Count>(count)), where), options, where};
}

template <ScalarType Count>
auto grid_stride(Count count, LoopOptions options = {}, Location where = Location::current()) {
  return typename detail::RangeOf<int, Count, int>::type{detail::grid_stride_bounds(detail::evaluate(count), where),
                                                         options, where};
}

/// A loop whose body is traced once for each host `int`, and in which `break_` and `continue_` work.
inline detail::UnrolledRange unrolled(int begin, int end, Location where = Location::current()) {
  return {begin, end, where};
}

}  // namespace ptxx

#define PTXX_DETAIL_WHILE(name, ...)                                                                                \
  for (::ptxx::detail::WhileLoop name{::ptxx::Location::current()}; name.tracing() && name.enter_if((__VA_ARGS__)); \
       name.advance())

/// `while` on the device. The condition and the body are traced once.
#define while_(...) \
  PTXX_DETAIL_BEGIN_COUNTING PTXX_DETAIL_WHILE(PTXX_DETAIL_NAME(__COUNTER__), __VA_ARGS__) PTXX_DETAIL_END_COUNTING
