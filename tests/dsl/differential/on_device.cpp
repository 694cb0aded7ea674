// Runs a program as a kernel.
#include <ptxx/dsl.hpp>

#include <cstring>

#include "dsl/differential/program.hpp"
#include "support/device.hpp"

namespace ptxx::differential {
namespace {

// Every cell has eight bytes, but an array's elements are packed at its start.
std::size_t offset_of(std::size_t cell, Scalar type) {
  const std::size_t place = cell < first_result ? cell % array_length : 0;
  return (cell - place) * sizeof(u64) + place * size_of(type);
}

// Keeps each thread's cells aligned for vector accesses.
std::size_t cells_per_thread(const Program& program) { return (program.threads[0].size() + 1) / 2 * 2; }

AnyValue traced(Op op, const Items& operands) {
  const AnyValue& a = operands.front();
  const AnyValue& b = operands.back();
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::min: return min(a, b);
    case Op::max: return max(a, b);
    case Op::fminimum: return fminimum(a, b);
    case Op::fmaximum: return fmaximum(a, b);
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    case Op::remainder: return a % b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::mul_hi: return mul_hi(a, b);
    case Op::shift_left: return a << b;
    case Op::shift_right: return a >> b;
    case Op::rotl: return rotl(a, b);
    case Op::rotr: return rotr(a, b);
    case Op::negate: return -a;
    case Op::abs: return abs(a);
    case Op::logical_not: return !a;
    case Op::complement: return ~a;
    case Op::popcount: return popcount(a);
    case Op::countl_zero: return countl_zero(a);
    case Op::countr_zero: return countr_zero(a);
    case Op::countl_one: return countl_one(a);
    case Op::countr_one: return countr_one(a);
    case Op::bit_width: return bit_width(a);
    case Op::has_single_bit: return has_single_bit(a);
    case Op::bit_floor: return bit_floor(a);
    case Op::bit_ceil: return bit_ceil(a);
    case Op::bit_reverse: return bit_reverse(a);
    case Op::byteswap: return byteswap(a);
    default: return fma(a, operands[1], b);
  }
}

void update(AnyVar& variable, Op op, const AnyValue& right) {
  switch (op) {
    case Op::add: variable += right; break;
    case Op::subtract: variable -= right; break;
    case Op::multiply: variable *= right; break;
    case Op::divide: variable /= right; break;
    case Op::remainder: variable %= right; break;
    case Op::bit_and: variable &= right; break;
    case Op::bit_or: variable |= right; break;
    default: variable ^= right; break;
  }
}

class Tracer {
 public:
  explicit Tracer(const Program& program)
      : values_(program.names),
        variables_(program.names),
        cells_(pointer_parameter(Scalar::u64) + thread_index() * cells_per_thread(program)) {
    for (u32 number = 0; number < scalar_count; ++number) {
      const auto type = static_cast<Scalar>(number);
      const AnyPointer given = (cells_ + first_cell(type)).as(type);
      AnyPointer array = given;
      if (const Home home = program.homes.at(number); home != Home::global) {
        array = home == Home::local ? local(type, array_length)
                                    : shared(type, array_length * thread_count) + thread_index() * array_length;
        store(array, load(given, array_length));
      }
      arrays_.push_back(array + array_length / 2);
    }
  }

  void trace(const std::vector<Statement>& block) {
    for (const Statement& statement : block) { trace(statement); }
  }

 private:
  [[nodiscard]] const AnyPointer& array_of(Scalar type) const { return arrays_[static_cast<std::size_t>(type)]; }

  AnyValue choose(const Expression& choice) {
    const AnyValue condition = value(choice.operands[0]);
    const auto first = [&] { return value(choice.operands[1]); };
    const auto second = [&] { return value(choice.operands[2]); };
    if (choice.bits != 0) { return select(condition, first, second); }
    const std::array arms{first(), second()};
    return select(condition, arms[0], arms[1]);
  }

  AnyValue compute(const Expression& expression) {
    Items operands;
    for (const Expression& operand : expression.operands) { operands.push_back(value(operand)); }
    if (expression.kind == Expression::Kind::operation) { return traced(expression.op, operands); }
    const bool low = expression.bits == 0;
    for (AnyValue& half : operands) { half = low ? pack_halves(half, -half) : pack_halves(-half, half); }
    const AnyValue pair = traced(expression.op, operands);
    return low ? low_half(pair) : high_half(pair);
  }

  AnyValue value_of_any_type(const Expression& expression) {
    using Kind = Expression::Kind;
    const std::vector<Expression>& operands = expression.operands;
    const Scalar type = expression.type;
    const u64 number = expression.bits;
    switch (expression.kind) {
      case Kind::literal: return {detail::Adopt{}, detail::host_value(type, &number)};
      case Kind::name: return variables_[number] ? AnyValue{*variables_[number]} : values_[number];
      case Kind::element: return array_of(type)[value(operands[0])];
      case Kind::conversion: return convert(value(operands[0]), type);
      case Kind::select: return choose(expression);
      case Kind::logical_and: return value(operands[0]) && value(operands[1]);
      case Kind::logical_or: return value(operands[0]) || value(operands[1]);
      case Kind::increment: return (*variables_[number])++;
      case Kind::bit_cast: {
        const AnyValue operand = value(operands[0]);
        return select(operand == operand, bit_cast(operand, type), zero_of(type));
      }
      default: return compute(expression);
    }
  }

  AnyValue value(const Expression& expression) {
    const AnyValue found = value_of_any_type(expression);
    if (found.layout() != expression.type) { throw_trace_error("an expression's type is not C++'s"); }
    return found;
  }

  void trace_for(const Statement& loop) {
    const std::array bounds{value(loop.operands[0]), value(loop.operands[1]), value(loop.operands[2])};
    for (const AnyValue index : range(bounds[0], bounds[1], bounds[2])) {
      values_[loop.number] = index;
      trace(loop.body);
    }
  }

  void trace(const Statement& statement) {
    using Kind = Statement::Kind;
    const std::vector<Expression>& operands = statement.operands;
    const u32 number = statement.number;
    switch (statement.kind) {
      case Kind::value: values_[number] = value(operands[0]); break;
      case Kind::variable: variables_[number] = std::make_unique<AnyVar>(value(operands[0])); break;
      case Kind::assign: *variables_[number] = value(operands[0]); break;
      case Kind::update: update(*variables_[number], statement.op, value(operands[0])); break;
      case Kind::store: {
        const AnyValue stored = value(operands[1]);
        array_of(operands[1].type)[value(operands[0])] = stored;
        break;
      }
      case Kind::observe: *(cells_ + first_result + number).as(operands[0].type) = value(operands[0]); break;
      case Kind::branch:
        if_ (value(operands[0])) {
          trace(statement.body);
        } else {
          trace(statement.otherwise);
        }
        break;
      case Kind::while_loop: while_ (value(operands[0])) { trace(statement.body);
        }
        break;
      case Kind::for_loop: trace_for(statement); break;
      case Kind::unrolled:
        for (const int index : unrolled(0, 3)) {
          values_[number] = convert<i32>(index);
          trace(statement.body);
        }
        break;
      // Each jump stands for a place of its own in a source file.
      case Kind::break_: break_(Location::current(), number); break;
      case Kind::continue_: continue_(Location::current(), number); break;
      case Kind::exit_: exit_(); break;
    }
  }

  Items values_;
  std::vector<std::unique_ptr<AnyVar>> variables_;
  AnyPointer cells_;
  std::vector<AnyPointer> arrays_;
};

}  // namespace

Target newest_target() { return test_device().compute_capability(); }

std::string ptx_of(const Program& program, Target target) {
  return trace_ptx("program", {.block = thread_count, .line_info = false}, target,
                   [&] { Tracer{program}.trace(program.body); });
}

std::vector<Cells> run_on_device(const Program& program, const std::string& ptx) {
  std::vector<Cells> threads = program.threads;
  const std::size_t thread_bytes = cells_per_thread(program) * sizeof(u64);
  std::vector<std::byte> bytes(thread_count * thread_bytes);
  const auto for_each_cell = [&](auto visit) {
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
      for (std::size_t cell = 0; Number & number : threads[thread]) {
        visit(number, &bytes[thread * thread_bytes + offset_of(cell++, number.type)]);
      }
    }
  };
  for_each_cell([](const Number& number, std::byte* to) { std::memcpy(to, &number.bits, size_of(number.type)); });

  static const Stream stream{test_device()};
  const Buffer<std::byte> buffer = stream.upload(bytes);
  const Module module = test_device().load_ptx(ptx);
  stream.launch(module.kernel("program"), {.grid = 1}, buffer);
  stream.download(buffer, bytes);
  module.unload();
  for_each_cell([](Number& number, const std::byte* from) { std::memcpy(&number.bits, from, size_of(number.type)); });
  return threads;
}

}  // namespace ptxx::differential
