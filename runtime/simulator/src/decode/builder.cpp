// The builder's view of the current instruction, and the steps that it adds.
#include "decode/builder.hpp"

#include "arithmetic/lanewise.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace ptxx::simulator {
namespace {

Operation copying(bool wide) {
  return (wide ? lanewise([](u64 value) { return value; }) : lanewise([](u32 value) { return value; })).moving(1);
}

Type bits_type(bool wide) { return wide ? Type::b64 : Type::b32; }

bool mentions(const Operand& operand, emit::Register reg) {
  const auto is_it = [&](const Operand& item) { return item.kind == Operand::Kind::reg && item.reg == reg; };
  return is_it(operand) || std::ranges::any_of(operand.items, is_it);
}

}  // namespace

Builder::Builder(Linkage& linkage, const emit::Function& function)
    : linkage_(linkage), kernel_(linkage.kernel), function_(function), first_step_(kernel_.steps.size()) {
  lay_out_variables();
}

void Builder::begin(const emit::Instruction& instruction) {
  instruction_ = &instruction;
  instruction_start_ = kernel_.steps.size();
  modifiers_taken_ = 0;
  operands_taken_ = 0;
  guard_ = 0;
  if (kernel_.sites.size() == max_sites) { refuse("a kernel has at most 2^24 instructions"); }
  kernel_.sites.push_back({&function_, &instruction});
  if (!instruction.guard) { return; }
  const Operand guard = Operand::of(instruction.guard->predicate);
  if (type_of(guard) != Type::pred) { refuse("its guard is not a predicate"); }
  Slot predicate = register_slot(guard);
  // One of the instruction's steps could change the guard of the next.
  if (operand_count() > 0 && mentions(instruction.operands[0], guard.reg)) {
    predicate = apply(copying(false), {predicate});
  }
  guard_ = predicate.row;
  guard_negated_ = instruction.guard->negated;
}

void Builder::end() {
  scoped_bytes_ = 0;
  for (const auto& [to, from, sign_extends] : std::exchange(conversions_, {})) {
    move(to, resized(from, to.wide, sign_extends));
  }
  for (u32 index = 0; index < instruction_->modifiers.size(); ++index) {
    if ((modifiers_taken_ >> index & 1) == 0) {
      refuse(fmt::format(".{} is not implemented for it", emit::spelling(instruction_->modifiers[index])));
    }
  }
  if (operands_taken_ < operand_count()) { refuse("it has too many operands"); }
  if (kernel_.steps.size() > instruction_start_) { kernel_.steps[instruction_start_].counted = true; }
}

void Builder::place_label(const std::string& name) { labels_[name] = static_cast<u32>(kernel_.steps.size()); }

std::vector<Slot> Builder::finish() {
  for (const auto& [index, label] : branches_) {
    Step& step = kernel_.steps[index];
    instruction_ = kernel_.sites[step.site].instruction;
    const auto found = labels_.find(label);
    if (found == labels_.end()) { refuse(fmt::format("there is no label '{}'", label)); }
    step.target = found->second;
  }
  return allocate_rows(kernel_, first_step_, is_temporary_);
}

bool Builder::take(Modifier modifier) {
  const auto& modifiers = instruction_->modifiers;
  const Modifier* found = std::ranges::find(modifiers, modifier);
  if (found == modifiers.end()) { return false; }
  modifiers_taken_ |= 1U << (found - modifiers.begin());
  return true;
}

std::optional<u32> Builder::take_one_of(std::initializer_list<Modifier> modifiers) {
  const Modifier* found = std::ranges::find_if(modifiers, [this](Modifier modifier) { return take(modifier); });
  return found == modifiers.end() ? std::nullopt : std::optional{static_cast<u32>(found - modifiers.begin())};
}

u32 Builder::require_one_of(std::initializer_list<Modifier> modifiers) {
  const std::optional<u32> index = take_one_of(modifiers);
  if (!index) { refuse(fmt::format("it needs a modifier such as .{}", emit::spelling(*modifiers.begin()))); }
  return *index;
}

void Builder::ignore(std::initializer_list<Modifier> modifiers) {
  for (const Modifier modifier : modifiers) { take(modifier); }
}

Type Builder::type(std::size_t index) const {
  if (index >= instruction_->types.size()) { refuse("it lacks a type"); }
  return instruction_->types[index];
}

const Operand& Builder::operand(std::size_t index) {
  if (index >= operand_count()) { refuse("it has too few operands"); }
  operands_taken_ = std::max(operands_taken_, index + 1);
  return instruction_->operands[index];
}

void Builder::refuse(std::string_view reason) const {
  throw Error(ErrorKind::compile,
              fmt::format("the simulator cannot run `{}` at PTX line {}, in '{}': {}",
                          emit::print(*instruction_, function_), instruction_->line, function_.name, reason));
}

void Builder::require(bool condition) const {
  if (!condition) { refuse(); }
}

Step& Builder::add(Flow flow, Handler handler, std::initializer_list<Slot> sources, u32 variant) {
  Step step{.flow = flow,
            .guard_negated = guard_negated_,
            .guard = guard_,
            .handler = handler,
            .variant = variant,
            .site = static_cast<u32>(kernel_.sites.size() - 1)};
  std::ranges::copy(sources, step.sources.begin());
  return kernel_.steps.emplace_back(step);
}

void Builder::branch_to(const std::string& label) {
  branches_.emplace_back(kernel_.steps.size(), label);
  add(Flow::branch, nullptr);
}

void Builder::branch_to_if(const std::string& label, Slot predicate) {
  if (guard_ != 0) { refuse("it may not have a guard here"); }
  branch_to(label);
  kernel_.steps.back().guard = predicate.row;
  kernel_.steps.back().guard_negated = false;
}

Slot Builder::apply_to(const Operation& operation, std::span<const Slot> sources, Rounding rounding) {
  require(operation.apply != nullptr && sources.size() == operation.arity);
  std::array<Slot, max_sources> fitted;
  std::size_t index = 0;
  for (const Slot source : sources) {
    fitted[index] = resized(source, (operation.wide_sources >> index & 1) != 0);
    ++index;
  }
  const Slot result = temporary(operation.result_bits > 32);
  Step& step = add(Flow::compute, nullptr);
  step.operation = operation;
  step.rounding = rounding;
  step.is_unusual = rounding != Rounding::nearest || operation.arity > usual_arity;
  step.sources = fitted;
  step.results[0] = result;
  return result;
}

void Builder::move(Slot to, Slot from) {
  from = resized(from, to.wide);
  const bool is_fresh = !from.constant && is_temporary_[from.row] && kernel_.steps.size() > instruction_start_ &&
                        kernel_.steps.back().results[0] == from;
  if (!is_fresh) { apply(copying(to.wide), {from}); }
  kernel_.steps.back().results[0] = to;
}

void Builder::map(const Operation& operation, std::initializer_list<u64> settings) {
  require(operation.apply != nullptr);
  std::array<Slot, max_sources> slots;
  const std::size_t operands = operation.arity - settings.size();
  for (std::size_t index = 0; index < operands; ++index) {
    const bool wide = (operation.wide_sources >> index & 1) != 0;
    const bool has_own_type = emit::bits_of(type()) <= 64 && wide == is_wide(type());
    slots[index] = source(index + 1, has_own_type ? type() : bits_type(wide));
  }
  std::ranges::transform(settings, slots.begin() + operands, [this](u64 setting) { return constant(setting); });
  const Slot result = apply_to(operation, std::span{slots}.first(operation.arity));
  assign(operand(0), result, bits_type(result.wide));
}

// NOLINTNEXTLINE(misc-no-recursion): `apply` resizes only sources that are of the wrong width, and these are not
Slot Builder::resized(Slot slot, bool wide, bool sign_extends) {
  if (slot.wide == wide) { return slot; }
  if (slot.constant) {
    u64 value = 0;
    std::memcpy(&value, &kernel_.constants[slot.row], sizeof(u32));
    return constant(sign_extends ? static_cast<u64>(static_cast<i32>(value)) : value, wide);
  }
  if (!wide) {
    return apply(lanewise([](u64 value) { return static_cast<u32>(value); }).moving(1), {slot});
  }
  return apply(sign_extends ? lanewise([](i32 value) { return i64{value}; }).moving(1)
                            : lanewise([](u32 value) { return u64{value}; }).moving(1),
               {slot});
}

}  // namespace ptxx::simulator
