// Lazy views, which fuse into the kernel of the primitive that reads them.
#pragma once

#include <ptxx/algorithms/base/view.hpp>

namespace ptxx {
namespace algorithms {

template <class T>
Span<T> span_base(const Span<T>& span);

/// A `Buffer` or a `Span`.
template <class R>
concept MemoryRange = requires(const R& range) { span_base(range); };

template <class R>
concept LazyRange = requires(const R& range) {
  { range.view() } -> std::same_as<View>;
};

}  // namespace algorithms

/// What a primitive can read: a buffer, a span or a lazy view.
template <class R>
concept InputRange = algorithms::MemoryRange<R> || algorithms::LazyRange<R>;

/// What a primitive can write: a buffer, a span of mutable elements, or a `zip` of those.
template <class R>
concept OutputRange = (algorithms::MemoryRange<R> && !std::is_const_v<typename R::element_type>) ||
                      (algorithms::LazyRange<R> && R::writable);

/// The type of a range's elements.
template <InputRange R>
using RangeValue = typename R::value_type;

namespace algorithms {

template <InputRange R>
View view_of(const R& range) {
  if constexpr (MemoryRange<R>) {
    return View::of_memory(layout_of<RangeValue<R>>(), range);
  } else {
    return range.view();
  }
}

/// How a lazy view keeps a range: a buffer as its span, and anything else as a copy.
template <InputRange R>
struct Kept : std::type_identity<R> {};

template <MemoryRange R>
struct Kept<R> : std::type_identity<Span<typename R::element_type>> {};

template <class T>
struct Counting {
  using value_type = T;
  u64 count;

  [[nodiscard]] u64 size() const { return count; }
  [[nodiscard]] View view() const { return View::counting(layout_of<T>(), count); }
};

template <class Source, class Function>
struct Mapped {
  static_assert(std::invocable<const Function&, Value<RangeValue<Source>>>,
                "ptxx: mapped needs a function of one Value of the source's type");
  using value_type = ValueType<std::invoke_result_t<const Function&, Value<RangeValue<Source>>>>;
  Source source;
  Function function;

  [[nodiscard]] u64 size() const { return source.size(); }
  [[nodiscard]] View view() const {
    return View::mapped(layout_of<value_type>(), {view_of(source)},
                        Operator::of<value_type, RangeValue<Source>>(function));
  }
};

template <class Source, class Count>
struct First {
  using value_type = RangeValue<Source>;
  Source source;
  Count count;

  /// The most that it can be.
  [[nodiscard]] u64 size() const { return source.size(); }
  [[nodiscard]] View view() const { return View::first(view_of(source), view_of(count)); }
};

template <class... Parts>
struct Zip {
  using value_type = std::tuple<RangeValue<Parts>...>;
  static constexpr bool writable = (OutputRange<Parts> && ...);
  std::tuple<Parts...> parts;

  [[nodiscard]] u64 size() const { return std::get<0>(parts).size(); }
  [[nodiscard]] View view() const {
    const auto views_of = [](const Parts&... part) { return std::array{view_of(part)...}; };
    std::array<View, sizeof...(Parts)> views = std::apply(views_of, parts);
    // A `std::tuple` need not lay its members out in order.
    std::vector<View> in_memory_order;
    const Layout layout = layout_of<value_type>();
    for (const Layout::Member& member : layout.members()) {
      std::size_t index = 0;
      while (detail::Members<value_type>::offset(index) != member.offset) { ++index; }
      in_memory_order.push_back(std::move(views.at(index)));
    }
    return View::zip(layout, std::move(in_memory_order));
  }
};

}  // namespace algorithms

/// Sequences of one length as one sequence of `std::tuple`s. It is also an output, if they all are.
template <InputRange... Parts>
  requires(sizeof...(Parts) > 0)
algorithms::Zip<typename algorithms::Kept<Parts>::type...> zip(const Parts&... parts) {
  return {{parts...}};
}

/// The numbers from 0 up to `count`, converted to `T`.
template <ScalarType T>
algorithms::Counting<T> counting(u64 count) {
  return {count};
}

/// `function(x)` for each element. It may run more than once for an element, so it must have no effects.
template <InputRange Source, class Function>
algorithms::Mapped<typename algorithms::Kept<Source>::type, Function> mapped(const Source& source, Function function) {
  return {source, std::move(function)};
}

/// As many leading elements as the one element of `count` says when the primitive runs, clamped to the source.
/// Outputs are as long as the source, and only as many of their elements are written.
template <InputRange Source, InputRange Count>
  requires std::integral<RangeValue<Count>>
algorithms::First<typename algorithms::Kept<Source>::type, typename algorithms::Kept<Count>::type> first(
    const Source& source, const Count& count) {
  return {source, count};
}

}  // namespace ptxx
