// An interpreter made to be fast. Its program is in constant memory, and every thread takes the same branches. Each
// instruction serves several rows. The top of the stack is in registers, and a column or a number on the right of an
// operator never goes on the stack. Conditions are bits in a register.
#include "samples.hpp"
#include "wrap.cuh"

namespace peers::samples {
namespace {

constexpr u32 interpreter_threads = 256;
constexpr int most_instructions = 128;
constexpr int deepest_conditions = 8;

enum class Source : u8 { none, stack, number, u8s, u32s, i32s, f32s, f64s };

struct Instruction {
  Action action;
  Source source;
  /// Whether a load must first put the number that it replaces on the stack.
  bool spills;
  union {
    const void* column;
    double number;
  };
};

struct Program {
  int length = 0;
  int stack_depth = 0;
  Instruction instructions[most_instructions];
};

Source source_of(const Step& step) {
  const Type type = step.column.type;
  if (step.action == Action::number) return Source::number;
  if (type.kind == Type::Kind::floating) return type.bytes == 4 ? Source::f32s : Source::f64s;
  if (type.kind == Type::Kind::signed_integer) return Source::i32s;
  return type.bytes == 1 ? Source::u8s : Source::u32s;
}

Program assemble(const std::vector<Step>& steps) {
  const auto takes_two_numbers = [](Action action) { return action >= Action::add && action <= Action::not_equal; };
  Program program;
  int numbers = 0;
  int conditions = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    Instruction next{step.action, Source::none, false, {step.column.data}};
    if (step.action <= Action::number) {
      if (step.action == Action::number) next.number = step.number;
      next.source = source_of(step);
      if (takes_two_numbers(steps.at(i + 1).action)) {
        next.action = steps[++i].action;
      } else {
        next.spills = numbers++ > 0;
      }
    } else if (takes_two_numbers(step.action)) {
      next.source = Source::stack;
      --numbers;
    }
    program.stack_depth = std::max(program.stack_depth, numbers - 1);
    if (next.action >= Action::less && next.action <= Action::not_equal) --numbers, ++conditions;
    if (next.action >= Action::both) --conditions;
    if (program.length == most_instructions || conditions > deepest_conditions) {
      throw std::invalid_argument("the filter is too large for the interpreter");
    }
    program.instructions[program.length++] = next;
  }
  return program;
}

template <int batch, class Step>
__device__ void for_batch(Step step) {
#pragma unroll
  for (int k = 0; k < batch; ++k) step(k);
}

template <int batch>
__global__ void __launch_bounds__(interpreter_threads)
    interpret(const __grid_constant__ Program program, u32 rows, u32* mask) {
  extern __shared__ double stack_memory[];
  double* stack = stack_memory + threadIdx.x;
  const u32 first = blockIdx.x * (interpreter_threads * batch) + threadIdx.x;
  double top[batch]{};
  u64 conditions = 0;

  for (int counter = 0; counter < program.length; ++counter) {
    const Instruction& instruction = program.instructions[counter];
    double right[batch];
    const auto load = [&](const auto* column) {
      for_batch<batch>([&](int k) { right[k] = __ldg(column + min(first + k * interpreter_threads, rows - 1)); });
    };
    const auto compare = [&](auto test) {
      u32 bits = 0;
      for_batch<batch>([&](int k) { bits |= test(top[k], right[k]) ? 1u << k : 0; });
      conditions = conditions << batch | bits;
    };
    switch (instruction.source) {
      case Source::none: break;
      case Source::stack:
        stack -= batch * interpreter_threads;
        for_batch<batch>([&](int k) { right[k] = top[k], top[k] = stack[k * interpreter_threads]; });
        break;
      case Source::number: for_batch<batch>([&](int k) { right[k] = instruction.number; }); break;
      case Source::u8s: load(static_cast<const u8*>(instruction.column)); break;
      case Source::u32s: load(static_cast<const u32*>(instruction.column)); break;
      case Source::i32s: load(static_cast<const int*>(instruction.column)); break;
      case Source::f32s: load(static_cast<const float*>(instruction.column)); break;
      case Source::f64s: load(static_cast<const double*>(instruction.column)); break;
    }
    constexpr u64 lowest = (1 << batch) - 1;
    switch (instruction.action) {
      case Action::column:
      case Action::number:
        if (instruction.spills) {
          for_batch<batch>([&](int k) { stack[k * interpreter_threads] = top[k]; });
          stack += batch * interpreter_threads;
        }
        for_batch<batch>([&](int k) { top[k] = right[k]; });
        break;
      case Action::negate: for_batch<batch>([&](int k) { top[k] = -top[k]; }); break;
      case Action::add: for_batch<batch>([&](int k) { top[k] += right[k]; }); break;
      case Action::subtract: for_batch<batch>([&](int k) { top[k] -= right[k]; }); break;
      case Action::multiply: for_batch<batch>([&](int k) { top[k] *= right[k]; }); break;
      case Action::divide: for_batch<batch>([&](int k) { top[k] /= right[k]; }); break;
      case Action::less: compare([](double a, double b) { return a < b; }); break;
      case Action::less_equal: compare([](double a, double b) { return a <= b; }); break;
      case Action::greater: compare([](double a, double b) { return a > b; }); break;
      case Action::greater_equal: compare([](double a, double b) { return a >= b; }); break;
      case Action::equal: compare([](double a, double b) { return a == b; }); break;
      case Action::not_equal: compare([](double a, double b) { return a != b; }); break;
      case Action::invert: conditions ^= lowest; break;
      case Action::both: conditions = conditions >> batch & (conditions | ~lowest); break;
      case Action::either: conditions = conditions >> batch | (conditions & lowest); break;
    }
  }
  for_batch<batch>([&](int k) {
    const u32 row = first + k * interpreter_threads;
    const u32 word = __ballot_sync(~0u, (conditions >> k & 1) != 0 && row < rows);
    if (threadIdx.x % 32 == 0 && row < rows) mask[row / 32] = word;
  });
}

template <int batch>
Call interpreting(const Program& program, u32 rows, Array mask) {
  constexpr u32 block_rows = interpreter_threads * batch;
  return without_scratch("interpreter",
                         [=](cudaStream_t stream) {
                           interpret<batch><<<(rows + block_rows - 1) / block_rows, interpreter_threads,
                                              program.stack_depth * block_rows * sizeof(double), stream>>>(
                               program, rows, as<u32>(mask));
                         })
      .front();
}

}  // namespace

Peer interpret_filter(const std::vector<Step>& steps, u64 rows, Array mask) {
  if (rows > INT_MAX) throw std::invalid_argument("the interpreter takes fewer than 2^31 rows");
  const Program program = assemble(steps);
  return {interpreting<4>(program, rows, mask), interpreting<8>(program, rows, mask)};
}

}  // namespace peers::samples
