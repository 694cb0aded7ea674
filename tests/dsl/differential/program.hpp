// Random programs, and the two ways to run one.
#pragma once

#include <ptxx/emit/target.hpp>

#include <array>
#include <vector>

#include "dsl/differential/number.hpp"

namespace ptxx::differential {

inline constexpr u32 scalar_count = 13;
inline constexpr u32 thread_count = 32;
/// Each thread has an array of each type. Indices count from its middle, from -4 to 3.
inline constexpr u32 array_length = 8;

struct Expression {
  enum class Kind : u8 {
    literal,    ///< `bits`, as a host value.
    name,       ///< Value or variable number `bits`.
    element,    ///< Of the array of this type.
    operation,  ///< `op`.
    in_pairs,   ///< `op` in half `bits` of packed pairs.
    conversion,
    bit_cast,  ///< Which gives zero for NaN, whose bits are not defined.
    select,    ///< With its arms as functions if `bits` is not zero.
    logical_and,
    logical_or,
    increment,  ///< `++` after variable number `bits`.
  };

  Kind kind = Kind::literal;
  Scalar type = Scalar::i32;
  u64 bits = 0;
  Op op = Op::add;
  std::vector<Expression> operands;
};

struct Statement {
  enum class Kind : u8 {
    value,     ///< Makes name `number`.
    variable,  ///< The same.
    assign,
    update,   ///< `op=`.
    store,    ///< An index, then a value.
    observe,  ///< Stores to result `number`.
    branch,
    while_loop,
    for_loop,  ///< A begin, an end and a step. The index is name `number`.
    unrolled,  ///< Three iterations. The index is name `number`.
    break_,
    continue_,
    exit_,
  };

  Kind kind;
  u32 number = 0;
  std::vector<Expression> operands;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
  Op op = Op::add;
};

/// Where the kernel keeps an array.
enum class Home : u8 { global, shared, local };

/// What one thread can see and change: the arrays by type, then the results.
using Cells = std::vector<Number>;

struct Program {
  std::vector<Statement> body;
  u32 names = 0;
  std::array<Home, scalar_count> homes{};
  std::vector<Cells> threads;
};

constexpr u32 first_cell(Scalar array) { return static_cast<u32>(array) * array_length; }
inline constexpr u32 first_result = scalar_count * array_length;

Program random_program(u64 seed);

/// Each thread's cells afterwards. Arrays outside global memory are copies, and stay as they were.
std::vector<Cells> run_on_host(const Program& program);

/// The newest target that the test device runs.
Target newest_target();
std::string ptx_of(const Program& program, Target target);
std::vector<Cells> run_on_device(const Program& program, const std::string& ptx);

}  // namespace ptxx::differential
