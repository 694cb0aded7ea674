// Random statements, and so programs.
#include "dsl/differential/expressions.hpp"

namespace ptxx::differential {
namespace {

using StatementKind = Statement::Kind;
using Block = std::vector<Statement>;

class Generator : Expressions {
 public:
  using Expressions::Expressions;

  Program program() && {
    for (Home& home : program_.homes) { home = static_cast<Home>(chance(75) ? 0 : 1 + random.below(2)); }
    for (u32 inputs = 0; inputs < 4; ++inputs) {
      const StatementKind kind = inputs % 2 == 0 ? StatementKind::value : StatementKind::variable;
      declare(program_.body, kind, {.kind = Expression::Kind::element, .type = any_type(), .operands = {index(0)}});
    }
    for (u64 count = 1 + random.below(12); count > 0; --count) { add_statement(program_.body, 3); }
    for (const Name name : names) { observe(program_.body, reference_to(name)); }

    program_.threads.resize(thread_count);
    for (Cells& cells : program_.threads) {
      for (u32 cell = 0; cell < first_result; ++cell) {
        cells.push_back(number(static_cast<Scalar>(cell / array_length)));
      }
      for (const Scalar type : results_) { cells.push_back({type}); }
    }
    return std::move(program_);
  }

 private:
  Expression expression() { return any(static_cast<u32>(random.below(5))); }

  Name add_name(Scalar type, bool assignable) { return names.emplace_back(Name{program_.names++, type, assignable}); }

  Name declare(Block& block, StatementKind kind, const Expression& initial) {
    const Name name = add_name(initial.type, kind == StatementKind::variable);
    block.push_back({kind, name.number, {conversion(initial, initial.type)}});
    return name;
  }

  void observe(Block& block, const Expression& seen) {
    block.push_back({StatementKind::observe, static_cast<u32>(results_.size()), {seen}});
    results_.push_back(seen.type);
  }

  void add_assignment(Block& block) {
    Name name = names[random.below(names.size())];
    while (!name.assignable) { name = names[random.below(names.size())]; }
    const Expression right = conversion(chance(30) ? any(0) : expression(), name.type);
    const Op op =
        is_float(name.type) || chance(50) ? op_between(Op::add, Op::divide) : op_between(Op::remainder, Op::bit_xor);
    const bool updates = name.type != Scalar::boolean && chance(40);
    block.push_back({.kind = updates ? StatementKind::update : StatementKind::assign,
                     .number = name.number,
                     .operands = {right},
                     .op = op});
  }

  void add_effect(Block& block) {
    const u64 roll = random.below(100);
    if (roll < 50) { return add_assignment(block); }
    if (roll < 70) { return block.push_back({StatementKind::store, 0, {index(1), expression()}}); }
    observe(block, expression());
  }

  Block nested(u32 depth, Block block = {}) {
    const std::size_t outer_names = names.size();
    for (u64 count = random.below(4); count > 0; --count) { add_statement(block, depth - 1); }
    add_effect(block);
    names.resize(outer_names);
    return block;
  }

  Block loop_body(u32 depth, Block start = {}) {
    ++loops_;
    Block body = nested(depth, std::move(start));
    --loops_;
    return body;
  }

  // Declares a count of iterations, and gives the statement that ends the loop after a few.
  Statement iteration_limit(Block& block) {
    const Name count = declare(block, StatementKind::variable, literal(0));
    names.pop_back();
    const Expression spent =
        operation(Op::greater, {{Expression::Kind::increment, count.type, count.number}, literal(3)});
    return {StatementKind::branch, 0, {spent}, {{StatementKind::break_, jumps_++}}};
  }

  void add_for(Block& block, u32 depth) {
    const Scalar type = arithmetic_type(integer_type(), Scalar::i32);
    const auto bound = [&] { return conversion(chance(40) ? literal(number(type)) : integer(1), type); };
    const Expression begin = reference_to(declare(block, StatementKind::value, bound()));
    const Expression end =
        chance(50) ? bound() : conversion(operation(Op::add, {begin, literal(random.between(-9, 9))}), type);
    Expression step = chance(50) ? literal(random.between(-3, 4)) : bound();
    if (step.kind == Expression::Kind::literal && step.bits == 0) { step = literal(1); }
    Block start{iteration_limit(block)};
    const Name index = add_name(type, false);
    observe(start, reference_to(index));
    block.push_back({StatementKind::for_loop, index.number, {begin, end, step}, loop_body(depth, start)});
    names.pop_back();
  }

  void add_construct(Block& block, u32 depth) {
    const u64 roll = random.below(100);
    if (roll < 50) {
      block.push_back({StatementKind::branch, 0, {condition(2)}, nested(depth), chance(50) ? nested(depth) : Block{}});
    } else if (roll < 65) {
      const Statement limit = iteration_limit(block);
      block.push_back({StatementKind::while_loop, 0, {condition(2)}, loop_body(depth, {limit})});
    } else if (roll < 75) {
      block.push_back({StatementKind::unrolled, add_name(Scalar::i32, false).number, {}, loop_body(depth)});
      names.pop_back();
    } else {
      add_for(block, depth);
    }
  }

  void add_statement(Block& block, u32 depth) {
    const u64 roll = random.below(100);
    if (roll < 30) {
      declare(block, chance(60) ? StatementKind::value : StatementKind::variable, expression());
    } else if (roll < 55 && depth != 0) {
      add_construct(block, depth);
    } else if (roll < 65 && loops_ != 0) {
      const StatementKind jump = chance(5)    ? StatementKind::exit_
                                 : chance(50) ? StatementKind::break_
                                              : StatementKind::continue_;
      Statement branch{StatementKind::branch, 0, {condition(1)}, chance(50) ? nested(1) : Block{}};
      branch.body.push_back({jump, jumps_++});
      block.push_back(branch);
    } else {
      add_effect(block);
    }
  }

  Program program_;
  std::vector<Scalar> results_;
  u32 loops_ = 0;
  u32 jumps_ = 0;
};

}  // namespace

Program random_program(u64 seed) { return Generator{seed}.program(); }

}  // namespace ptxx::differential
