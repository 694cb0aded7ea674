// Kernels: lambdas that are traced to PTX.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>
#include <ptxx/dsl/values/var.hpp>
#include <ptxx/emit/source.hpp>

#include <memory>
#include <string>

namespace ptxx {

/// The threads of a block: `256`, `{16, 16}` or `{8, 8, 4}`.
struct BlockShape {
  i64 x = 0;
  i64 y = 1;
  i64 z = 1;

  BlockShape() = default;
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr BlockShape(X width, Y height = 1, Z depth = 1)
      : x(static_cast<i64>(width)), y(static_cast<i64>(height)), z(static_cast<i64>(depth)) {}
};

/// A shape, or nothing. Unlike a plain `optional`, it can be written `{16, 16}`.
struct OptionalShape : std::optional<BlockShape> {
  using optional::optional;
  constexpr OptionalShape() = default;
  template <std::integral X, std::integral Y, std::integral Z = int>
  constexpr OptionalShape(X width, Y height, Z depth = 1) : optional(BlockShape{width, height, depth}) {}
  constexpr OptionalShape(const std::optional<BlockShape>& shape) : optional(shape) {}
};

/// The most blocks in a cluster. More than 8 run only on some GPUs, the H100 among them.
inline constexpr u32 max_cluster_blocks = 16;

/// How a kernel is compiled.
struct KernelOptions {
  /// The only block shape that it may be launched with. Block collectives need one.
  OptionalShape block{};
  /// The blocks of each cluster, from sm_90. The grid is a multiple of it in each dimension.
  OptionalShape cluster{};
  /// Instead of `block`, the most threads that a block may have. It lets each use more registers.
  u32 max_threads = 0;
  /// Limits the registers, so that this many blocks fit on a multiprocessor.
  u32 min_blocks = 0;
  /// Limits each thread's registers directly, from 16 to 255.
  u32 max_registers = 0;
  /// Lets `a * b + c` round once, and maths functions start from the hardware's estimates, as nvcc does. Errors keep
  /// their limits, but the GPU and the simulator may differ in the last bits.
  bool contract = false;
  /// Writes `.loc` lines, through which the simulator and NVIDIA's tools name the C++ line.
  bool line_info = true;
};

/// The target that the kernel is being traced for.
Target current_target(Location where = Location::current());

/// The threads in the block that the kernel declares. Throws if it declares none; `user` names who asks.
u32 declared_block_size(std::string_view user, Location where = Location::current());

/// Adds a parameter to the kernel that is being traced, after those that it has.
AnyValue parameter(Layout layout, Location where = Location::current());

/// The same for a pointer to global memory.
AnyPointer pointer_parameter(Layout element, Location where = Location::current());

namespace detail {

struct Body {
  virtual ~Body() = default;
  virtual void trace() = 0;
};

template <class Function>
struct BodyOf final : Body {
  Function function;

  explicit BodyOf(Function body) : function(std::move(body)) {}
  void trace() override { function(); }
};

std::string trace_to_ptx(std::string_view name, const KernelOptions& options, Target target, Body& body,
                         Location where);
KernelIdentity trace_to_identity(Target target, Body& body, Location where);

}  // namespace detail

/// Traces a body that declares its own parameters, once and at once.
template <std::invocable Function>
std::string trace_ptx(std::string_view name, const KernelOptions& options, Target target, Function body,
                      Location where = Location::current()) {
  detail::BodyOf<Function> erased{std::move(body)};
  return detail::trace_to_ptx(name, options, target, erased, where);
}

/// A 128-bit hash of what the body traces, in a microsecond or so for a short one. The body passes its results
/// to `keep`. Equal code gives equal hashes, wherever it was written.
template <std::invocable Function>
KernelIdentity trace_identity(Target target, Function body, Location where = Location::current()) {
  detail::BodyOf<Function> erased{std::move(body)};
  return detail::trace_to_identity(target, erased, where);
}

/// Makes a value part of what `trace_identity` hashes, though no instruction uses it.
void keep(const AnyValue& value, Location where = Location::current());

/// A kernel whose body declares its own parameters, with `parameter` and `pointer_parameter`. Copies share one body,
/// which is traced once for each target, on first use, from any thread.
class AnyKernel {
 public:
  using signature = void;

  template <std::invocable Function>
  AnyKernel(std::string_view name, const KernelOptions& options, Function body, Location where = Location::current())
      : AnyKernel(where, name, options, std::make_unique<detail::BodyOf<Function>>(std::move(body))) {}

  /// The name that it has in PTX.
  [[nodiscard]] std::string_view name() const;
  /// What the runtime caches it by. Only its copies have the same.
  [[nodiscard]] KernelIdentity identity() const { return identity_; }
  /// The text that a device with this target runs.
  [[nodiscard]] std::string ptx(Target target) const;

 private:
  friend std::string module_ptx(std::span<const AnyKernel> kernels, Target target);
  AnyKernel(Location where, std::string_view name, const KernelOptions& options, std::unique_ptr<detail::Body> body);

  struct State;
  std::shared_ptr<State> state_;
  KernelIdentity identity_;
};

/// One module with all these kernels, for `Device::load_ptx`. They share its variables and tables.
std::string module_ptx(std::span<const AnyKernel> kernels, Target target);

inline std::string module_ptx(std::initializer_list<AnyKernel> kernels, Target target) {
  return module_ptx(std::span{kernels.begin(), kernels.size()}, target);
}

/// A kernel whose launches are checked at compile time. `Signature` is such as `void(const f32*, u64)`.
template <class Signature>
struct Kernel : AnyKernel {
  using signature = Signature;

  // nvcc's front end crashes if this is inherited.
  template <std::invocable Function>
  Kernel(std::string_view name, const KernelOptions& options, Function body, Location where = Location::current())
      : AnyKernel(name, options, std::move(body), where) {}
};

namespace detail {

template <class P>
struct Parameter {
  static_assert(sizeof(P) == 0, "ptxx: a kernel's parameters must be Value<T>, Var<T> or Global<T>");
};

template <Element T>
struct Parameter<Value<T>> {
  using Host = T;
  static Value<T> declare(Location where) { return {parameter(layout_of<T>(), where), where}; }
};

template <Element T>
struct Parameter<Global<T>> {
  using Host = T*;
  static Global<T> declare(Location where) { return {pointer_parameter(layout_of<T>(), where), where}; }
};

template <Element T>
struct Parameter<Var<T>> : Parameter<Value<T>> {};

template <Element T>
struct Parameter<Var<Global<T>>> : Parameter<Global<T>> {};

template <class Result, class... Ps>
struct Parameters {
  static_assert(std::is_void_v<Result>, "ptxx: a kernel returns nothing; store its result through a Global<T>");
  using Signature = void(typename Parameter<Ps>::Host...);

  // Braces evaluate their arguments in order, which a call does not.
  template <class Function>
  Parameters(Function& function, decltype(Parameter<Ps>::declare({}))... arguments) {
    function(arguments...);
  }

  template <class Function>
  static void trace(Function& function, [[maybe_unused]] Location where) {
    Parameters{function, Parameter<Ps>::declare(where)...};
  }
};

// The type of a plain function that is called as this is.
template <class Result, class... Ps>
auto as_function(Result (*)(Ps...)) -> Result (*)(Ps...);
template <class Class, class Result, class... Ps>
auto as_function(Result (Class::*)(Ps...) const) -> Result (*)(Ps...);
template <class Class, class Result, class... Ps>
auto as_function(Result (Class::*)(Ps...)) -> Result (*)(Ps...);
template <class Function>
auto as_function(const Function&) -> decltype(as_function(&Function::operator()));

template <class Result, class... Ps>
Parameters<Result, std::remove_cvref_t<Ps>...> parameters_in(Result (*)(Ps...));
template <class Function>
auto parameters_of(const Function& function) -> decltype(parameters_in(as_function(function)));

template <class Function>
concept HasSpelledParameters = requires(const Function& function) { as_function(function); };

}  // namespace detail

/// A kernel from a lambda or function over `Value`s and `Global` pointers. It keeps a copy of the lambda.
template <class Function>
auto kernel(std::string_view name, const KernelOptions& options, Function body, Location where = Location::current()) {
  if constexpr (detail::HasSpelledParameters<Function>) {
    using Parameters = decltype(detail::parameters_of(body));
    return Kernel<typename Parameters::Signature>{
        name, options, [body = std::move(body), where]() mutable { Parameters::trace(body, where); }, where};
  } else {
    static_assert(sizeof(Function) == 0,
                  "ptxx: a kernel's parameters need their types spelled out; write Value<T> or Global<T>, not auto");
  }
}

template <class Function>
auto kernel(std::string_view name, Function body, Location where = Location::current()) {
  return kernel(name, {}, std::move(body), where);
}

}  // namespace ptxx
