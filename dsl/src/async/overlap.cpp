#include <ptxx/dsl/async/overlap.hpp>

#include "builder/builder.hpp"

namespace ptxx {

void wait_for_previous_kernel(Location where) {
  const AtLine at{where};
  if (current_target() < sm_90) { return; }
  detail::Builder& builder = detail::Builder::current();
  builder.function.needs.overlaps_previous = true;
  builder.emit({emit::Opcode::griddepcontrol, {emit::Modifier::wait}}, {}, detail::Effect::writes);
}

void allow_next_kernel(Location where) {
  const AtLine at{where};
  if (current_target() < sm_90) { return; }
  detail::Builder::current().emit({emit::Opcode::griddepcontrol, {emit::Modifier::launch_dependents}}, {},
                                  detail::Effect::writes);
}

}  // namespace ptxx
