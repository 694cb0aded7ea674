#include <ptxx/dsl/intrinsics/clocks.hpp>

#include "builder/builder.hpp"

namespace ptxx {
namespace {

// These registers change, so each read stays where it was written.
template <class T>
Value<T> read_now(emit::Special special, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  const detail::Handle value = builder.fresh(scalar_of<T>);
  builder.emit({emit::Opcode::mov, {}, {detail::arithmetic_type(scalar_of<T>)}},
               {builder.operand(value), emit::Operand::of(special)}, detail::Effect::writes, true);
  return {detail::Adopt{}, value};
}

}  // namespace

Value<u64> clock_cycles(Location where) { return read_now<u64>(emit::Special::clock64, where); }

Value<u64> clock_nanoseconds(Location where) { return read_now<u64>(emit::Special::globaltimer, where); }

Value<u32> multiprocessor_index(Location where) { return read_now<u32>(emit::Special::smid, where); }

void nanosleep(const Value<u32>& nanoseconds, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  builder.emit({emit::Opcode::nanosleep, {}, {emit::Type::u32}}, {builder.operand(nanoseconds)},
               detail::Effect::writes);
}

}  // namespace ptxx
