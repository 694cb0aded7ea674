#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>

#include <fmt/core.h>

#include "values/lowering.hpp"

namespace ptxx::detail {
namespace {

LoopFrame new_loop(Builder& builder, std::string_view kind) {
  const u32 number = builder.next_construct();
  return {.number = number,
          .head_label = builder.add_label(kind, number),
          .next_label = builder.add_label(kind, number, "_next"),
          .end_label = builder.add_label(kind, number, "_end")};
}

void enter_loop(Builder& builder, LoopFrame loop, const char* construct, Location where) {
  builder.emit_text(Opcode::label, loop.head_label, Effect::repeats);
  builder.code.has_loops = true;
  loop.head_position = builder.position();
  builder.open_scope(construct, where);
  builder.loops.push_back(std::move(loop));
}

void end_body(Builder& builder) {
  const LoopFrame& loop = builder.loops.back();
  builder.arena.close_loop(builder, loop.head_position, loop.continued);
  builder.emit_text(Opcode::label, loop.next_label);
}

void leave_loop(Builder& builder, bool always_ran = false) {
  const u32 end_label = builder.loops.back().end_label;
  builder.scopes.close(always_ran);
  builder.loops.pop_back();
  builder.emit_text(Opcode::label, end_label);
}

// Returns whether any iterations are left.
Handle count_down(Handle iterations, Location where) {
  write_variable(iterations, read_variable(iterations) - 1U, where);
  return truth_of(read_variable(iterations));
}

void abandon_loop(Location where) {
  Builder& builder = Builder::current();
  builder.scopes.close();
  builder.loops.pop_back();
  builder.refuse_later(where, "a host break, return or exception left this device loop; write break_() or exit_()");
}

}  // namespace

WhileLoop::WhileLoop(Location where) : where_(where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  enter_loop(builder, new_loop(builder, "while"), "while_", where);
}

WhileLoop::~WhileLoop() {
  if (!closed_) { abandon_loop(where_); }
}

bool WhileLoop::enter_if(Tested condition) {
  const AtLine at{where_};
  Builder& builder = Builder::current();
  check_condition(condition.value, builder.loops.back().head_position);
  builder.branch_if(condition.value, false, builder.loops.back().end_label);
  return true;
}

void WhileLoop::advance() {
  const AtLine at{where_};
  Builder& builder = Builder::current();
  end_body(builder);
  builder.branch(builder.loops.back().head_label);
  closed_ = true;
  leave_loop(builder);
}

Bounds plain::range_bounds(Handle begin, Handle end, Handle step, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  static_cast<void>(in_common_type(Operation::less, begin, end));
  const Leaf stride = builder.leaf(step);
  const Typing typing =
      range_rule(builder.leaf(begin).type, builder.leaf(end).type, plain_type(scalar_in(step), stride.type.host));
  if (typing.refusal != Refusal::none) { builder.refuse(fmt::format("range: {}", explain(typing.refusal))); }
  if (stride.type.host && stride.bits == 0) { builder.refuse("range: the step is zero, so the loop would never end"); }
  return {convert_to(begin, typing.common), convert_to(end, typing.common), step};
}

Bounds plain::grid_stride_bounds(Handle count, Location where) {
  const AtLine at{where};
  const Handle end = range_bounds(evaluate(0), count, evaluate(1), where).end;
  const Scalar scalar = scalar_in(end);
  // The grid may have more threads than the count's type can number.
  const auto clamped = [&](Handle wide) {
    return convert_to(scalar == Scalar::u64 ? wide : min(wide, max_of(scalar)), scalar);
  };
  const Handle begin = clamped(global_index());
  return {begin, end, convert_to(clamped(global_size()), integer_of_size(size_of(scalar)))};
}

// A descending loop is an ascending one over the complements. Where the step could carry the counter past its type's
// maximum, it is compared before it moves, with a limit one step short of the end. ptxas does not unroll that form, so
// with a constant step the limit is instead a variable that counts the iterations down.
CountedLoop::CountedLoop(const Bounds& bounds, LoopOptions options, Location where) : where_(where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const Scalar scalar = scalar_in(bounds.begin);
  const Scalar distance_type = integer_of_size(size_of(scalar));
  const Handle step = +bounds.step;
  const bool may_descend = is_signed(scalar_in(step)) && builder.leaf(step).bound == unbounded;
  const Handle sign = may_descend ? Handle{step >> 63} : zeroed(step.layout());
  const Handle magnitude = convert_to((step ^ sign) - sign, integer_of_size(step.layout().size()));
  const Handle stride = convert_to(
      magnitude.layout().size() > size_of(scalar) ? min(magnitude, max_of(distance_type)) : magnitude, distance_type);
  const Handle flip = convert_to(sign, scalar);
  const Handle begin = bounds.begin ^ flip;
  const Handle end = bounds.end ^ flip;

  const u64 end_bound = builder.leaf(end).bound;
  const u64 stride_bound = builder.leaf(stride).bound;
  may_wrap_ = stride.constant_bits() != 1 && (end_bound > max_of(scalar) || stride_bound > max_of(scalar) - end_bound);
  step_ = convert_to(stride, scalar);
  const Handle distance = convert_to(end - begin, distance_type);
  if (may_wrap_ && stride.constant_bits()) {
    limit_ = declare_variable(convert_to((distance - 1U) / stride + 1U, distance_type), where);
  } else {
    limit_ = may_wrap_ ? choose(distance > stride, end - step_, begin) : end;
  }
  counter_ = declare_variable(begin, where);

  const LoopFrame loop = new_loop(builder, "for");
  const Handle enters = begin < end;
  builder.branch_if(combine_predicates(Opcode::and_, enters, truth_of(stride)), false, loop.end_label);
  enter_loop(builder, loop, "for", where);
  if (!options.unroll) { builder.emit_text(Opcode::directive, builder.add_name(R"(.pragma "nounroll";)")); }

  // Only the loop's end assigns the counter, so the body can read it directly.
  const bool counts_from_zero_up = builder.leaf(begin).bound != unbounded && end_bound != 0;
  const Handle counter = builder.add_leaf(builder.leaf(counter_));
  index_ = (counts_from_zero_up && end_bound != unbounded ? bounded(counter, end_bound - 1) : counter) ^ flip;
}

CountedLoop::~CountedLoop() {
  if (!closed_) { abandon_loop(where_); }
}

void CountedLoop::operator++() {
  const AtLine at{where_};
  Builder& builder = Builder::current();
  end_body(builder);
  const Handle before = read_variable(counter_);
  const Handle unfinished = may_wrap_ && step_.constant_bits() ? count_down(limit_, where_) : Handle{before < limit_};
  write_variable(counter_, before + step_, where_);
  builder.branch_if(may_wrap_ ? unfinished : read_variable(counter_) < limit_, true, builder.loops.back().head_label);
  closed_ = true;
  leave_loop(builder);
}

namespace {

void begin_iteration(Builder& builder, int iteration, Location where) {
  LoopFrame& loop = builder.loops.back();
  loop.next_label = builder.add_label("unrolled", loop.number, "_next_" + std::to_string(static_cast<u32>(iteration)));
  loop.continued = false;
  loop.jumps.clear();
  builder.open_scope("iteration of the unrolled", where, false);
}

void end_iteration(Builder& builder) {
  const LoopFrame& loop = builder.loops.back();
  builder.scopes.close(!loop.continued);
  if (loop.continued) { builder.emit_text(Opcode::label, loop.next_label); }
}

void end_unrolled(Builder& builder) {
  if (builder.loops.back().broken) {
    leave_loop(builder);
  } else {
    builder.scopes.close(true);
    builder.loops.pop_back();
  }
}

}  // namespace

UnrolledLoop::UnrolledLoop(int begin, int end, Location where) : index_(begin), end_(end), where_(where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (i64{end} - begin > Builder::max_instructions) {
    builder.refuse(
        fmt::format("unrolled may have {} iterations; loop on the device, with range", Builder::max_instructions));
  }
  if (index_ >= end_) { return; }
  builder.open_scope("unrolled", where, false);
  builder.loops.push_back(new_loop(builder, "unrolled"));
  begin_iteration(builder, index_, where);
}

// A host `break` or `return` is what it seems, as long as no thread has jumped past it.
UnrolledLoop::~UnrolledLoop() {
  if (index_ >= end_) { return; }
  Builder& builder = Builder::current();
  const bool jumped = builder.loops.back().broken || builder.loops.back().continued;
  builder.scopes.close(!jumped);
  jumped ? abandon_loop(where_) : end_unrolled(builder);
}

void UnrolledLoop::operator++() {
  const AtLine at{where_};
  Builder& builder = Builder::current();
  end_iteration(builder);
  ++index_ < end_ ? begin_iteration(builder, index_, where_) : end_unrolled(builder);
}

}  // namespace ptxx::detail
