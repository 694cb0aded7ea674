#include "base/binding.hpp"

namespace ptxx::algorithms {
namespace {

void bind_parts(Bound& bound, const View& view) {
  bound.text.add(static_cast<u64>(view.kind) | view.parts.size() << 8);
  bound.fix(view.element);
  if (view.kind == View::Kind::mapped) { Binding<DeviceOperator>::bind(bound, view.function); }
  if (view.kind == View::Kind::memory) { bound.arguments.emplace_back(view.memory); }
  for (const View& part : view.parts) { bind_parts(bound, part); }
}

}  // namespace

void Binding<DeviceOperator>::bind(Bound& bound, const Operator& op) {
  bound.text.add(static_cast<u64>(op.builtin()));
  if (op.site() == nullptr) { return; }
  const OperatorTrace& trace = op.trace(bound.target);
  bound.text.add(trace.identity);
  for (const OperatorTrace::Argument& argument : trace.arguments) { bound.arguments.push_back(argument.value); }
  bound.lambdas.push_back(op);
}

void Binding<DeviceView>::bind(Bound& bound, const View& view) {
  bound.arguments.emplace_back(view.size);
  bind_parts(bound, view);
}

}  // namespace ptxx::algorithms
