// Runs a program in plain C++, one thread at a time.
#include "dsl/differential/program.hpp"

#include <cmath>

namespace ptxx::differential {
namespace {

class Thread {
 public:
  // How a block ended.
  enum class Flow : u8 { next, break_, continue_, exit_ };

  Thread(const Program& program, Cells& cells) : names_(program.names), cells_(cells) {}

  Flow run(const std::vector<Statement>& block) {
    for (const Statement& statement : block) {
      if (const Flow flow = run(statement); flow != Flow::next) { return flow; }
    }
    return Flow::next;
  }

 private:
  bool holds(const Expression& condition) { return value_of(evaluate(condition)) != 0; }

  Number& element(Scalar type, const Expression& index) {
    const u32 middle = first_cell(type) + array_length / 2;
    return cells_.at(static_cast<std::size_t>(middle + value_of(evaluate(index))));
  }

  Number update(u64 name, Op op, Number right) {
    const Number before = names_[name];
    names_[name] = converted(applied(op, std::array{before, right}), before.type);
    return before;
  }

  Number choose(const Expression& select) {
    const bool first = holds(select.operands[0]);
    if (select.bits != 0) { return converted(evaluate(select.operands[first ? 1 : 2]), select.type); }
    const std::array arms{evaluate(select.operands[1]), evaluate(select.operands[2])};
    return converted(arms.at(first ? 0 : 1), select.type);
  }

  Number evaluate(const Expression& expression) {
    using Kind = Expression::Kind;
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
      case Kind::literal: return {expression.type, expression.bits};
      case Kind::name: return names_[expression.bits];
      case Kind::element: return element(expression.type, operands[0]);
      case Kind::conversion: return converted(evaluate(operands[0]), expression.type);
      case Kind::select: return choose(expression);
      case Kind::logical_and: return {Scalar::boolean, holds(operands[0]) && holds(operands[1]) ? 1U : 0U};
      case Kind::logical_or: return {Scalar::boolean, holds(operands[0]) || holds(operands[1]) ? 1U : 0U};
      case Kind::increment: return update(expression.bits, Op::add, {Scalar::i32, 1});
      case Kind::bit_cast: {
        const Number number = evaluate(operands[0]);
        return {expression.type, std::isnan(value_of(number)) ? 0 : number.bits};
      }
      default: break;
    }
    std::vector<Number> numbers;
    numbers.reserve(operands.size());
    for (const Expression& operand : operands) { numbers.push_back(evaluate(operand)); }
    return applied(expression.op, numbers);
  }

  // `advance()` tells whether there is another iteration.
  template <class Advance>
  Flow repeat(const Statement& loop, Advance advance) {
    while (advance()) {
      const Flow flow = run(loop.body);
      if (flow == Flow::exit_) { return flow; }
      if (flow == Flow::break_) { break; }
    }
    return Flow::next;
  }

  Flow count(const Statement& loop, Number begin, Number end, Number step) {
    __extension__ using Exact128 = __int128;
    const auto stride = static_cast<Exact128>(value_of(step));
    const auto last = static_cast<Exact128>(value_of(end));
    return repeat(loop, [&, index = static_cast<Exact128>(value_of(begin)) - stride]() mutable {
      index += stride;
      names_[loop.number] = from_bits(begin.type, static_cast<u64>(index));
      return (stride > 0 && index < last) || (stride < 0 && index > last);
    });
  }

  Flow run(const Statement& statement) {
    using Kind = Statement::Kind;
    const std::vector<Expression>& operands = statement.operands;
    switch (statement.kind) {
      case Kind::value:
      case Kind::variable:
      case Kind::assign: names_[statement.number] = evaluate(operands[0]); break;
      case Kind::update: update(statement.number, statement.op, evaluate(operands[0])); break;
      case Kind::store: element(operands[1].type, operands[0]) = evaluate(operands[1]); break;
      case Kind::observe: cells_[first_result + statement.number] = evaluate(operands[0]); break;
      case Kind::branch: return run(holds(operands[0]) ? statement.body : statement.otherwise);
      case Kind::while_loop: return repeat(statement, [&] { return holds(operands[0]); });
      case Kind::for_loop: {
        const std::array bounds{evaluate(operands[0]), evaluate(operands[1]), evaluate(operands[2])};
        return count(statement, bounds[0], bounds[1], bounds[2]);
      }
      case Kind::unrolled: return count(statement, {Scalar::i32, 0}, {Scalar::i32, 3}, {Scalar::i32, 1});
      case Kind::break_: return Flow::break_;
      case Kind::continue_: return Flow::continue_;
      case Kind::exit_: return Flow::exit_;
    }
    return Flow::next;
  }

  std::vector<Number> names_;
  Cells& cells_;
};

}  // namespace

std::vector<Cells> run_on_host(const Program& program) {
  std::vector<Cells> threads = program.threads;
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    Thread{program, threads[thread]}.run(program.body);
    for (u32 cell = 0; cell < first_result; ++cell) {
      if (program.homes.at(cell / array_length) != Home::global) {
        threads[thread][cell] = program.threads[thread][cell];
      }
    }
  }
  return threads;
}

}  // namespace ptxx::differential
