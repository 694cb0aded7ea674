// Branches, calls and returns. Arguments and results pass through the start of the callee's frame.
#include "access/handlers.hpp"
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"
#include "execute/handlers.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

Access frame_access(bool wide) { return {.space = Space::local, .element_bytes = wide ? u8{8} : u8{4}}; }

void load_from_frame(Builder& builder, Slot to, u64 offset) {
  Step& step = builder.add(Flow::effect, load_handler(frame_access(to.wide)), {frame_slot});
  step.access = frame_access(to.wide);
  step.offset = offset;
  step.results[0] = to;
}

void store_to_frame(Builder& builder, u64 offset, Slot from) {
  Step& step = builder.add(Flow::effect, store_handler(frame_access(from.wide)), {frame_slot, from});
  step.access = frame_access(from.wide);
  step.offset = offset;
}

/// The `.param` variable that an argument names, if it does.
std::optional<Named> argument_variable(Builder& builder, const Operand& argument) {
  if (argument.kind != Operand::Kind::name) { return std::nullopt; }
  const std::optional<Named> named = builder.find(builder.name_of(argument));
  return named && named->space == Space::local ? named : std::nullopt;
}

Slot argument_value(Builder& builder, const Operand& argument) {
  if (argument.kind == Operand::Kind::reg) { return builder.source(argument, builder.type_of(argument)); }
  const std::optional<Named> variable = argument_variable(builder, argument);
  if (!variable) { return builder.source(argument, Type::b64); }
  const Slot value = builder.temporary(variable->bytes >= sizeof(u64));
  load_from_frame(builder, value, variable->address);
  return value;
}

/// Where each of a call's results and arguments is, relative to the caller's frame.
std::vector<u64> lay_out(Builder& builder, std::span<const Operand> operands, u64& end) {
  std::vector<u64> offsets;
  for (const Operand& operand : operands) {
    const std::optional<Named> variable = argument_variable(builder, operand);
    offsets.push_back(end);
    end += round_up(variable ? std::max<u64>(variable->bytes, 1) : sizeof(u64), argument_alignment);
  }
  return offsets;
}

void copy_argument(Builder& builder, u64 from, u64 to, u64 bytes) {
  builder.add(Flow::effect, copy_in_frame, {builder.constant(from), builder.constant(to), builder.constant(bytes)});
}

void shift_frame(Builder& builder, u64 bytes) {
  builder.move(frame_slot, builder.sum_of({frame_slot, bytes, Space::local}));
}

void call_device_function(Builder& builder, Slot callee, std::span<const Operand> results,
                          std::span<const Operand> arguments) {
  u64 end = builder.frame_bytes();
  const std::vector<u64> result_offsets = lay_out(builder, results, end);
  const std::vector<u64> argument_offsets = lay_out(builder, arguments, end);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (const std::optional<Named> variable = argument_variable(builder, arguments[index])) {
      copy_argument(builder, variable->address, argument_offsets[index], variable->bytes);
    } else {
      store_to_frame(builder, argument_offsets[index], argument_value(builder, arguments[index]));
    }
  }
  shift_frame(builder, builder.frame_bytes());
  builder.add(Flow::control, call_function, {callee});
  shift_frame(builder, 0 - builder.frame_bytes());
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (const std::optional<Named> variable = argument_variable(builder, results[index])) {
      copy_argument(builder, result_offsets[index], variable->address, variable->bytes);
    } else {
      load_from_frame(builder, builder.register_slot(results[index]), result_offsets[index]);
    }
  }
}

void call_library(Builder& builder, Handler handler, std::span<const Operand> results,
                  std::span<const Operand> arguments) {
  builder.require(arguments.size() <= max_sources);
  std::array<Slot, max_sources> sources;
  std::ranges::transform(arguments, sources.begin(),
                         [&](const Operand& argument) { return argument_value(builder, argument); });
  const Slot returned = builder.temporary(false);
  Step& step = builder.add(Flow::effect, handler);
  step.sources = sources;
  step.results[0] = returned;
  for (const Operand& result : results) {
    if (const std::optional<Named> variable = argument_variable(builder, result)) {
      store_to_frame(builder, variable->address, returned);
    } else {
      builder.assign(result, returned, Type::b32);
    }
  }
}

void decode_call(Builder& builder) {
  builder.ignore({Modifier::uni});
  std::size_t next = 0;
  const auto take_list = [&]() -> std::span<const Operand> {
    if (next == builder.operand_count() || builder.operand(next).kind != Operand::Kind::list) { return {}; }
    return builder.operand(next++).items;
  };
  const std::span<const Operand> results = take_list();
  const Operand& callee = builder.operand(next++);
  const std::span<const Operand> arguments = take_list();
  // An indirect call ends with its prototype.
  builder.ignore_operands();

  const bool is_external = callee.kind == Operand::Kind::name && !builder.find(builder.name_of(callee));
  if (is_external && builder.name_of(callee) == "vprintf") {
    call_library(builder, print_formatted, results, arguments);
  } else if (is_external && builder.name_of(callee) == "__assertfail") {
    call_library(builder, fail_assertion, results, arguments);
  } else {
    call_device_function(builder, builder.source(callee, Type::u64), results, arguments);
  }
}

/// Calls `visit` with the register and the frame offset of each of the variables that is a `.reg`.
void for_each_register(Builder& builder, const std::vector<emit::Variable>& variables, auto visit) {
  for (const emit::Variable& variable : variables) {
    if (const std::optional<Named> named = builder.find(variable.name); named && variable.space == emit::Space::reg) {
      visit(builder.register_slot(builder.register_called(variable.name)), named->address);
    }
  }
}

void decode_return(Builder& builder) {
  builder.ignore({Modifier::uni});
  for_each_register(builder, builder.function().results,
                    [&](Slot slot, u64 offset) { store_to_frame(builder, offset, slot); });
  builder.add(Flow::control, builder.function().is_kernel ? exit_threads : return_from_function);
}

/// The labels in the `.branchtargets` directive that follows a label.
std::span<const Operand> branch_targets(const Builder& builder, const std::string& table) {
  const emit::Function& function = builder.function();
  const auto label = std::ranges::find_if(function.body, [&](const emit::Instruction& instruction) {
    return instruction.opcode == Opcode::label && function.names.at(instruction.text) == table;
  });
  builder.require(function.body.end() - label >= 2 && label[1].opcode == Opcode::directive);
  return label[1].operands;
}

void decode_indexed_branch(Builder& builder) {
  builder.ignore({Modifier::idx, Modifier::uni});
  const Slot index = builder.source(0, Type::u32);
  u64 position = 0;
  for (const Operand& target : branch_targets(builder, builder.name_of(builder.operand(1)))) {
    builder.branch_to_if(builder.name_of(target), builder.apply(lanewise([](u32 a, u32 b) { return a == b; }),
                                                                {index, builder.constant(position++)}));
  }
  builder.add(Flow::effect, raise_trap);
}

}  // namespace

void decode_prologue(Builder& builder) {
  for_each_register(builder, builder.function().parameters,
                    [&](Slot slot, u64 offset) { load_from_frame(builder, slot, offset); });
}

bool decode_control(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::bra:
      builder.ignore({Modifier::uni});
      builder.branch_to(builder.name_of(builder.operand(0)));
      break;
    case Opcode::brx: decode_indexed_branch(builder); break;
    case Opcode::call: decode_call(builder); break;
    case Opcode::ret: decode_return(builder); break;
    case Opcode::exit: builder.add(Flow::control, exit_threads); break;
    case Opcode::trap:
    case Opcode::brkpt: builder.add(Flow::effect, raise_trap); break;
    case Opcode::nanosleep: builder.add(Flow::effect, sleep_briefly, {builder.source(0, Type::u32)}); break;
    case Opcode::griddepcontrol:
      builder.add(Flow::effect, builder.require_one_of({Modifier::wait, Modifier::launch_dependents}) == 0
                                    ? wait_for_earlier_launches
                                    : let_next_launch_start);
      break;
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
