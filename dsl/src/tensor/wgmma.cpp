#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/dsl/intrinsics/warp.hpp>
#include <ptxx/dsl/tensor/wgmma.hpp>
#include <ptxx/dsl/values/aggregate.hpp>
#include <ptxx/dsl/values/operators.hpp>

#include "tensor/arrangement.hpp"
#include "tensor/warpgroup.hpp"

#include <bit>

namespace ptxx {
namespace detail {

Builder& warpgroup_builder(std::string_view call) {
  Builder& builder = Builder::current();
  if (&builder != &builder.kernel()) {
    builder.refuse(fmt::format("{} cannot be in a device_function; let the function inline", call));
  }
  if (!has_wgmma(builder.module.target)) {
    builder.refuse(
        fmt::format("{} needs sm_90a, which only sm_90 devices run, and this is {}; test "
                    "has_wgmma(current_target()) and do without it",
                    call, builder.module.target.name()));
  }
  if (builder.options.block && declared_block_size(call) < warpgroup_size) {
    builder.refuse(fmt::format("{} needs a block of at least {} threads", call, warpgroup_size));
  }
  return builder;
}

namespace {

// Tells tensor cores where an operand is. It has the rows of `a`, or the columns of `b`, as its rows.
class Descriptor {
 public:
  explicit Descriptor(const Panels& matrix) : matrix_(matrix) {
    if (matrix.is_transposed && matrix.origin.element().size() != 2) {
      Builder::current().refuse(
          "wgmma transposes only f16 and bf16; keep the rows of `a` contiguous, and the columns of `b`, which is then "
          "a transposed() SharedMatrix");
    }
    u32 leading = matrix.panel_stride;
    u32 stride = block_lines * matrix.panel_width;
    if (matrix.is_transposed && matrix.panel_width == block_bytes) { std::swap(leading, stride); }
    // Panels of 16, 32, 64 and 128 bytes are modes 0, 3, 2 and 1.
    const auto mode = static_cast<u32>(-std::countr_zero(matrix.panel_width / block_bytes)) % 4;
    low_ = field(matrix.origin.bits() + matrix.skew) + (field(leading) << 16);
    high_ = field(stride) | mode << 30;
  }

  // For the part from this row and column on.
  [[nodiscard]] emit::Operand at(u32 row, u32 column) const {
    const u32 line = matrix_.is_transposed ? column : row;
    const u32 byte = (matrix_.is_transposed ? row : column) * matrix_.origin.element().size();
    const u32 width = matrix_.panel_width;
    const u32 offset = byte / width * matrix_.panel_stride + line * width + byte % width;
    return Builder::current().in_register(bit_cast<u64>(make<std::array<u32, 2>>(low_ + field(offset), high_)));
  }

  [[nodiscard]] emit::Operand transposes() const { return emit::Operand::integer(matrix_.is_transposed ? 1 : 0); }

 private:
  static AnyValue field(const AnyValue& bytes) { return (bytes & address_mask) >> 4U; }
  static u32 field(u32 bytes) { return (bytes & address_mask) >> 4U; }

  static constexpr u32 address_mask = 0x3ffff;
  const Panels& matrix_;
  AnyValue low_;
  u32 high_;
};

Mnemonic wgmma_mnemonic(const WarpgroupProduct& product) {
  constexpr u32 max_columns = 256;
  const u32 columns = product.sum.shape().columns;
  const u32 depth = step_bytes / size_of(product.b_format);
  if (columns > max_columns || (is_byte_integer(product.b_format) && columns > 24 && columns % 16 != 0)) {
    Builder::current().refuse(
        fmt::format("wgmma cannot give {} columns; the most is {}, and for integers those above 24 are multiples of 16",
                    columns, max_columns));
  }
  if (product.b.shape().rows % depth != 0) {
    Builder::current().refuse(fmt::format("wgmma needs the rows of `b` to be a multiple of {}, and they are {}", depth,
                                          product.b.shape().rows));
  }
  const auto width = static_cast<Modifier>(static_cast<u32>(Modifier::m64n8) + columns / block_lines - 1);
  return {Opcode::wgmma,
          {Modifier::mma_async, Modifier::sync, Modifier::aligned, width, depth_modifier(depth)},
          {facts_of(product.sum.kind().format).type, facts_of(product.a_format).type, facts_of(product.b_format).type}};
}

void emit_wgmma_control(std::string_view call, Modifier which, const std::vector<emit::Operand>& operands = {}) {
  warpgroup_builder(call).emit({Opcode::wgmma, {which, Modifier::sync, Modifier::aligned}}, operands, Effect::writes);
}

void change_registers(std::string_view call, Modifier direction, u32 count) {
  Builder& builder = warpgroup_builder(call);
  if (count < 24 || count > 256 || count % 8 != 0) {
    builder.refuse(fmt::format("{} takes a multiple of 8 from 24 to 256, not {}", call, count));
  }
  if (builder.options.max_registers == 0 && builder.options.min_blocks == 0) {
    builder.refuse(
        fmt::format("{} needs the kernel to fix its registers; give it .min_blocks or .max_registers", call));
  }
  builder.emit({Opcode::setmaxnreg, {direction, Modifier::sync, Modifier::aligned}, {emit::Type::u32}},
               {emit::Operand::integer(count)}, Effect::writes);
}

}  // namespace

void plain::multiply_in_warpgroup(const WarpgroupProduct& product, const Value<bool>& accumulate, Location where) {
  using emit::Operand;
  const AtLine at{where};
  Builder& builder = warpgroup_builder("wgmma");
  const MatrixShape a_shape = product.a != nullptr ? product.a->shape() : product.a_words->shape();
  check_product_shapes("wgmma", product.sum.shape(), a_shape, product.b.shape());
  const Mnemonic mnemonic = wgmma_mnemonic(product);
  const Panels b_columns = product.b.transposed();
  const Descriptor b{b_columns};
  const std::optional<Descriptor> a = product.a != nullptr ? std::optional{Descriptor{*product.a}} : std::nullopt;

  // What follows the operands: their signs, and whether they are transposed.
  std::vector<Operand> settings(is_byte_integer(product.b_format) ? 0 : 2, Operand::integer(1));
  if (size_of(product.b_format) == 2) {
    if (a) { settings.push_back(a->transposes()); }
    settings.push_back(b.transposes());
  }

  const u32 slabs = a_shape.rows / warpgroup_rows;
  const u32 depth = step_bytes / size_of(product.b_format);
  const u32 steps = a_shape.columns / depth;
  const std::size_t sum_words = product.sum.words().size() / slabs;
  constexpr std::size_t a_words = 4;
  for (u32 step = 0; step < steps; ++step) {
    const std::optional<u64> adds = step == 0 ? accumulate.constant_bits() : 1;
    for (u32 slab = 0; slab < slabs; ++slab) {
      std::vector<Operand> operands{
          vector_of(product.sum.words().subspan(slab * sum_words, sum_words)),
          a ? a->at(slab * warpgroup_rows, step * depth)
            : vector_of(product.a_words->words().subspan((slab * steps + step) * a_words, a_words)),
          b.at(0, step * depth), adds ? Operand::integer(static_cast<i64>(*adds)) : builder.operand(accumulate)};
      operands.insert(operands.end(), settings.begin(), settings.end());
      builder.emit(mnemonic, operands, Effect::writes, true);
    }
  }
}

}  // namespace detail

Value<u32> warpgroup_index(Location where) {
  const AtLine at{where};
  return shuffle(thread_index() / warpgroup_size, 0);
}

void wgmma_fence(Location where) {
  const AtLine at{where};
  detail::emit_wgmma_control("wgmma_fence", emit::Modifier::fence);
}

void wgmma_commit(Location where) {
  const AtLine at{where};
  detail::emit_wgmma_control("wgmma_commit", emit::Modifier::commit_group);
}

void wgmma_wait(u32 pending, Location where) {
  const AtLine at{where};
  detail::emit_wgmma_control("wgmma_wait", emit::Modifier::wait_group, {emit::Operand::integer(pending)});
}

void shrink_registers(u32 count, Location where) {
  const AtLine at{where};
  detail::change_registers("shrink_registers", emit::Modifier::dec, count);
}

void grow_registers(u32 count, Location where) {
  const AtLine at{where};
  detail::change_registers("grow_registers", emit::Modifier::inc, count);
}

}  // namespace ptxx
