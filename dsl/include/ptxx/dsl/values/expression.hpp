// Expression trees. One that reads memory or a Var stays a tree until it is used; any other collapses to a handle.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx::detail {

// A computed value, with what the type rules remember about its operands.
template <class T, OperandType Type = plain_type_of<T>()>
struct [[nodiscard]] Computed : Value<T> {
  static constexpr OperandType operand_type = Type;

  explicit Computed(Handle handle) : Value<T>(Adopt{}, handle) {}
  using Value<T>::operator=;
};

// A tree that has not been evaluated yet.
template <class T, OperandType Type, class Node>
class [[nodiscard]] Expression : public DeviceObject, public Temporary {
 public:
  using value_type = T;
  static constexpr OperandType operand_type = Type;

  explicit Expression(const Node& node) : node_(node) {}
  Expression(const Expression& named) : Temporary(named), node_(named.node_) {
    static_assert(check_not_named<Expression&>());
  }

  [[nodiscard]] Node held() const { return node_; }

 private:
  Node node_;
};

constexpr u32 latest(std::initializer_list<u32> positions) {
  u32 found = 0;
  for (const u32 position : positions) { found = position > found ? position : found; }
  return found;
}

template <std::size_t Index, class Node>
struct Child {
  Node node;
};

template <class Function, class Indices, class... Nodes>
struct Call;

// A function of its children's values, which are evaluated from left to right.
template <class Function, std::size_t... Index, class... Nodes>
struct Call<Function, std::index_sequence<Index...>, Nodes...> : Child<Index, Nodes>... {
  static constexpr bool needs_guard = (Nodes::needs_guard || ...);
  Function function;

  [[nodiscard]] Handle evaluate() const {
    const std::array<Handle, sizeof...(Nodes)> values{Child<Index, Nodes>::node.evaluate()...};
    return function(values[Index]...);
  }
  [[nodiscard]] u32 position() const { return latest({Child<Index, Nodes>::node.position()...}); }
};

// Whether making the operand may have traced an effect. Built-in functions without effects return `Computed`, so a
// temporary `Value` is the result of an assignment or of some other function. A temporary pointer may be either.
template <class X>
inline constexpr bool comes_from_call =
    !std::is_lvalue_reference_v<X> &&
    (type_of<X>.from_call || std::is_same_v<std::remove_cv_t<X>, Value<ValueType<X>>>);

template <DevicePointer P>
inline constexpr bool comes_from_call<P> = !std::is_lvalue_reference_v<P>;

constexpr OperandType called_if(bool from_call, OperandType type) {
  type.from_call = from_call;
  return type;
}

template <class... Xs>
constexpr OperandType made_from(OperandType type) {
  return called_if((comes_from_call<Xs> || ...), type);
}

// The C++ type of a result. An aggregate's is that of its operand.
template <OperandType Type, class Aggregate = Dynamic>
using ResultType = typename TypeAt<static_cast<int>(Type.category), TypeOf<Type.scalar>, HalfPair<TypeOf<Type.scalar>>,
                                   Aggregate, Dynamic>::type;

// The expression `function(operands...)`, of type `T`. The function takes and returns handles, and has no effects.
template <class T, OperandType Type = plain_type_of<T>(), class Function, Operand... Xs>
auto apply(Function function, Xs&&... operands) {
  constexpr OperandType type = made_from<Xs...>(Type);
  if constexpr (((form_of<Xs> == Form::value) && ...)) {
    return Computed<T, type>{function(hold(std::forward<Xs>(operands))...)};
  } else {
    using Node = Call<Function, std::index_sequence_for<Xs...>, decltype(hold(std::forward<Xs>(operands)))...>;
    return Expression<T, type, Node>{Node{{hold(std::forward<Xs>(operands))}..., function}};
  }
}

}  // namespace ptxx::detail
