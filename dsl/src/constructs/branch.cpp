#include <ptxx/dsl/control/branch.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "values/lowering.hpp"

namespace ptxx {
namespace detail {

Branch::Branch(Mark start, Tested condition) : where_(start.where) {
  const AtLine at{where_};
  check_condition(condition.value, start.position);
  Builder& builder = Builder::current();
  number_ = builder.next_construct();
  skip_first_ = builder.branch_if(condition.value, false, builder.add_label("if", number_, "_else"));
  builder.open_scope("if_", where_);
}

Branch::~Branch() {
  if (pass_ == Pass::done) { return; }
  Builder& builder = Builder::current();
  builder.scopes.close();
  builder.refuse_later(where_, "a host break, return or exception left this if_; write break_() or exit_()");
}

void Branch::advance() {
  const AtLine at{where_};
  pass_ == Pass::first ? open_second() : close();
}

void Branch::open_second() {
  Builder& builder = Builder::current();
  skip_second_ = builder.branch(builder.add_label("if", number_, "_end"));
  builder.scopes.close();
  builder.emit_text(Opcode::label, builder.code.target_of(skip_first_));
  builder.open_scope("else of the if_", where_);
  pass_ = Pass::second;
}

void Branch::close() {
  Builder& builder = Builder::current();
  builder.scopes.close();
  pass_ = Pass::done;
  const u32 end_label = builder.code.target_of(skip_second_);
  if (builder.position() == skip_second_ + 2) {
    if (skip_second_ == skip_first_ + 1) {
      builder.refuse(
          "this if_ has no device code in it, and host statements run whatever the condition; write continue_() "
          "rather than continue, and assign a Var rather than a host variable");
    }
    builder.code.steps[skip_second_].effect = Effect::erased;
    builder.code.target_of(skip_first_) = end_label;
  }
  builder.emit_text(Opcode::label, end_label);
}

namespace {

LoopFrame& loop_left_by(std::string_view jump, Location where, u32 column) {
  Builder& builder = Builder::current();
  if (builder.loops.empty()) {
    builder.refuse(
        fmt::format("{} is in no device loop; write `for (int k : unrolled(begin, end))` for a plain for", jump));
  }
  LoopFrame& loop = builder.loops.back();
  const bool seen = std::ranges::any_of(loop.jumps, [&](const auto& earlier) {
    return earlier.first.line == where.line && earlier.second == column &&
           std::string_view{earlier.first.file} == where.file;
  });
  if (seen) {
    builder.refuse(
        fmt::format("this {} was reached twice in one loop's body, and would not act on a plain for around "
                    "it; write `for (int k : unrolled(begin, end))`",
                    jump));
  }
  loop.jumps.emplace_back(where, column);
  return loop;
}

}  // namespace
}  // namespace detail

void break_(Location where, u32 column) {
  const AtLine at{where};
  detail::LoopFrame& loop = detail::loop_left_by("break_()", where, column);
  loop.broken = true;
  detail::Builder::current().branch(loop.end_label, detail::Effect::writes);
}

void continue_(Location where, u32 column) {
  const AtLine at{where};
  detail::LoopFrame& loop = detail::loop_left_by("continue_()", where, column);
  loop.continued = true;
  detail::Builder::current().branch(loop.next_label, detail::Effect::writes);
}

void exit_(Location where) {
  const AtLine at{where};
  detail::Builder::current().emit({emit::Opcode::exit}, {}, detail::Effect::writes);
}

}  // namespace ptxx
