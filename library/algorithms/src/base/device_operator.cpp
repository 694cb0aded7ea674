// Tracing users' lambdas, alone for their identity and again inside kernels, and the arguments that they ask for.
#include "base/device_operator.hpp"

#include <ptxx/algorithms/base/argument.hpp>

namespace ptxx::algorithms {
namespace {

// The use of a lambda that is being traced. It either records the lambda's arguments or supplies them.
class Invocation {
 public:
  explicit Invocation(OperatorTrace& recording) : recording_(&recording) {}
  explicit Invocation(std::span<const AnyValue> supplied) : supplied_(supplied) {}
  ~Invocation() { innermost = outer_; }
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;

  static Invocation& current(Location where) {
    if (innermost == nullptr) {
      throw_trace_error("argument() works only in a lambda given to a primitive or a view; a kernel has parameters",
                        where);
    }
    return *innermost;
  }

  [[nodiscard]] OperatorTrace* recording() const { return recording_; }

  AnyValue next(Layout layout, Location where) {
    if (recording_ != nullptr) { return parameter(layout, where); }
    if (supplied_.empty() || supplied_.front().layout() != layout) {
      throw_trace_error("this lambda asks for other arguments each time that it is traced", where);
    }
    return std::exchange(supplied_, supplied_.subspan(1)).front();
  }

 private:
  static inline thread_local Invocation* innermost = nullptr;

  Invocation* outer_ = std::exchange(innermost, this);
  OperatorTrace* recording_ = nullptr;
  std::span<const AnyValue> supplied_;
};

}  // namespace

AnyValue value_argument(HostValue value, Location where) {
  Invocation& invocation = Invocation::current(where);
  if (OperatorTrace* trace = invocation.recording()) {
    const u32 size = value.layout.size();
    if (size > LaunchArgument::inline_capacity) {
      const auto* bytes = static_cast<const std::byte*>(value.bytes);
      value.bytes = trace->large_values.emplace_back(bytes, bytes + size).data();
    }
    trace->arguments.push_back({value.layout, LaunchArgument::from_bytes(value.bytes, size)});
  }
  return invocation.next(value.layout, where);
}

AnyPointer memory_argument(const AnySpan& memory, Layout element, Location where) {
  Invocation& invocation = Invocation::current(where);
  if (OperatorTrace* trace = invocation.recording()) { trace->arguments.push_back({Scalar::u64, memory, memory}); }
  return global_pointer(invocation.next(Scalar::u64, where), element);
}

std::shared_ptr<const OperatorTrace> Operator::trace_alone(Target target) const {
  const auto trace = std::make_shared<OperatorTrace>();
  trace->identity = trace_identity(target, [&] {
    Items values;
    for (const Layout layout : parameters_) { values.push_back(parameter(layout)); }
    const Invocation recording{*trace};
    keep(call_(object_, values));
  });
  return trace;
}

const OperatorTrace& Operator::trace(Target target) const {
  static const OperatorTrace empty;
  if (call_ == nullptr) { return empty; }
  if (!trace_) { trace_ = trace_alone(target); }
  return *trace_;
}

void Operator::require_repeatable(Target target, Location where) const {
  if (call_ != nullptr && trace_alone(target)->identity != trace(target).identity) {
    throw_trace_error("this lambda traces differently each time; it must not change the host values that it reads",
                      where);
  }
}

AnyValue Operator::invoke(std::span<const AnyValue> values, std::span<const AnyValue> arguments) const {
  if (call_ == nullptr) { return apply_builtin(builtin_, values.front(), values.back()); }
  const Invocation supplying{arguments};
  return call_(object_, values);
}

DeviceOperator::DeviceOperator(const Operator& op) : op_(op) {
  for (const OperatorTrace::Argument& argument : op.trace(current_target()).arguments) {
    arguments_.push_back(parameter(argument.layout));
  }
}

Items convert_all(const Items& items, Layout layout) {
  Items converted;
  for (const AnyValue& item : items) { converted.emplace_back(convert(item, layout)); }
  return converted;
}

}  // namespace ptxx::algorithms
