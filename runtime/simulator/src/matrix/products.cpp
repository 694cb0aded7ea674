// `mma` and `wgmma`. Each warp computes its own 16 rows at once; watch.cpp and the race detector find what would go
// wrong if that took time.
#include "access/places.hpp"
#include "arithmetic/formats.hpp"
#include "matrix/handlers.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace ptxx::simulator {
namespace {

using Word = MatrixUnit::Word;

constexpr u32 piece_bytes = 16;
constexpr u32 rows_of_warp = 16;

f64 value_of(u32 bits, Type type) {
  constexpr u32 tf32_bits = 0xffffe000;
  switch (type) {
    case Type::s8: return static_cast<i8>(bits);
    case Type::u8: return static_cast<u8>(bits);
    case Type::s32: return static_cast<i32>(bits);
    case Type::f16:
    case Type::bf16: return widen_half(bits, half_exponent_bits(type));
    case Type::tf32: return std::bit_cast<f32>(bits & tf32_bits);
    case Type::f32: return std::bit_cast<f32>(bits);
    default: return widen_float8(bits, type);
  }
}

u32 bits_of_sum(f64 sum, const ProductForm& form) {
  if (form.sum == Type::f32) { return std::bit_cast<u32>(canonical(static_cast<f32>(sum))); }
  if (form.sum == Type::f16) { return round_to_half(sum, half_exponent_bits(form.sum), Rounding::nearest); }
  using Limits = std::numeric_limits<i32>;
  return static_cast<u32>(static_cast<i64>(form.saturates ? std::clamp<f64>(sum, Limits::min(), Limits::max()) : sum));
}

/// The rows of `a`, or the columns of `b`.
class Lines {
 public:
  Lines(Type type, u32 count, u32 depth)
      : type_(type), length_(depth * piece_bytes / element_bytes()), values_(count * length_), undefined_(count) {}

  [[nodiscard]] u32 count() const { return static_cast<u32>(undefined_.size()); }
  [[nodiscard]] u32 length() const { return length_; }
  [[nodiscard]] u32 element_bytes() const { return emit::bits_of(type_) / 8; }
  [[nodiscard]] std::span<const f64> operator[](u32 line) const { return {&values_[line * length_], length_}; }
  [[nodiscard]] bool is_undefined(u32 line) const { return undefined_[line]; }

  void set(u32 line, u32 index, u32 bits, bool undefined) {
    values_[line * length_ + index] = value_of(bits, type_);
    if (undefined) { undefined_[line] = true; }
  }

 private:
  Type type_;
  u32 length_;
  std::vector<f64> values_;
  std::vector<bool> undefined_;
};

/// Each word is a block of 8 lines by 16 bytes, with four lanes to a line. Blocks go down first, and then along.
Lines lines_in_registers(const Word* words, Type type, u32 count, u32 depth) {
  Lines lines{type, count, depth};
  const u32 stacked = count / 8;
  const u32 in_word = sizeof(u32) / lines.element_bytes();
  for (u32 block = 0; block < stacked * depth; ++block) {
    for (u32 lane = 0; lane < warp_size; ++lane) {
      for (u32 element = 0; element < in_word; ++element) {
        lines.set(block % stacked * 8 + lane / 4, (block / stacked * 4 + lane % 4) * in_word + element,
                  words[block].lanes[lane] >> (element * emit::bits_of(type)), has_lane(words[block].undefined, lane));
      }
    }
  }
  return lines;
}

/// A matrix descriptor. Memory has runs of elements: along K, or if it is transposed along M or N.
class MatrixDescriptor {
 public:
  MatrixDescriptor(const Context& context, std::size_t source, bool transposes) {
    const Slot slot = context.step->sources[source];
    require_defined(context, slot, "as a matrix descriptor");
    const LaneMask others = ~lanes_like_first(context.warp.registers.get_all(slot), all_lanes);
    if (others != 0) {
      report(context, first_lane(others), "divergent warp operation", "has another matrix descriptor than its warp");
    }
    const u64 bits = context.source(source, 0);
    if ((bits >> 49 & 7) != 0) {
      report(context, 0, "misaligned access", "gives a matrix descriptor a base offset, which is not implemented,");
    }
    const auto field = [&](u32 first) { return (bits >> first & low_bits(14)) * piece_bytes; };
    constexpr std::array<u32, 4> widths{16, 128, 64, 32};
    start_ = whole_shared_address(context.block, field(0));
    width_ = widths[bits >> 62];
    panel_stride_ = field(16);
    group_stride_ = field(32);
    if (transposes && width_ == piece_bytes) { std::swap(panel_stride_, group_stride_); }
  }

  [[nodiscard]] u64 address_of(u32 run, u32 byte) const {
    const u64 plain =
        start_ + byte / width_ * panel_stride_ + run / 8 * group_stride_ + run % 8 * width_ + byte % width_;
    return plain ^ (plain >> 3 & (width_ - piece_bytes));
  }

 private:
  u64 start_;
  u32 width_;
  u64 panel_stride_;
  u64 group_stride_;
};

/// Fills the lines from those of the matrix that begin with `first`.
Lines lines_in_shared(const Context& context, std::size_t source, bool transposes, u32 first, Lines lines) {
  const MatrixDescriptor descriptor{context, source, transposes};
  const u32 size = lines.element_bytes();
  const u32 runs = transposes ? lines.length() : lines.count();
  const u32 run_bytes = (transposes ? lines.count() : lines.length()) * size;
  for (u32 run = 0; run < runs; ++run) {
    for (u32 start = 0; start < run_bytes; start += piece_bytes) {
      const u64 address =
          transposes ? descriptor.address_of(run, first * size + start) : descriptor.address_of(first + run, start);
      const Place piece = locate(context, 0, {Space::shared, address, piece_bytes, piece_bytes, false});
      if (context.checked()) { check_matrix_read(context, piece, piece_bytes); }
      const ByteState* states = piece.region->states;
      for (u32 byte = 0; byte < piece_bytes; byte += size) {
        u32 bits = 0;
        std::memcpy(&bits, piece.data() + byte, size);
        const bool undefined = states != nullptr && states[piece.offset + byte] != ByteState::defined;
        const u32 along = (start + byte) / size;
        lines.set(transposes ? along : run, transposes ? run : along, bits, undefined);
      }
    }
  }
  return lines;
}

/// Each sum is rounded once. Hardware truncates inside, so its last bits differ.
void add_products(std::span<Word> sums, const Lines& a, const Lines& b, const ProductForm& form) {
  const u32 bits = emit::bits_of(form.sum);
  const u32 in_word = 32 / bits;
  for (u32 element = 0; element < sums.size() * in_word; ++element) {
    Word& word = sums[element / in_word];
    const u32 shift = element % in_word * bits;
    const auto mask = static_cast<u32>(low_bits(bits) << shift);
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u32 row = element / 2 % 2 * 8 + lane / 4;
      const u32 column = element / 4 * 8 + lane % 4 * 2 + element % 2;
      const f64 products = std::transform_reduce(a[row].begin(), a[row].end(), b[column].begin(), 0.0);
      const f64 sum = value_of(word.lanes[lane] >> shift, form.sum) + (form.negates ? -products : products);
      word.lanes[lane] = (word.lanes[lane] & ~mask) | bits_of_sum(sum, form) << shift;
      if (a.is_undefined(row) || b.is_undefined(column)) { word.undefined |= lane_bit(lane); }
    }
  }
}

}  // namespace

void stage_word(Context& context) {
  std::vector<Word>& staged = context.warp.matrices.staged;
  const Step& step = *context.step;
  staged.resize(std::max<std::size_t>(staged.size(), step.target + 1));
  std::memcpy(staged[step.target].lanes.data(), context.warp.registers.data(step.sources[0]), sizeof(Row));
  staged[step.target].undefined = context.warp.registers.doubt(step.sources[0]).undefined;
}

void deliver_word(Context& context) {
  const Word& word = context.warp.matrices.staged[context.step->target];
  Registers& registers = context.warp.registers;
  const Slot result = context.step->results[0];
  registers.blend(result, all_lanes, word.lanes.data());
  registers.define(result, all_lanes);
  registers.taint(result, word.undefined);
}

void multiply_in_warp(Context& context) {
  const auto form = std::bit_cast<ProductForm>(context.step->offset);
  const std::span staged{context.warp.matrices.staged};
  add_products(staged.first(form.sum_words()),
               lines_in_registers(&staged[form.sum_words()], form.a, rows_of_warp, form.depth),
               lines_in_registers(&staged[form.sum_words() + form.a_words()], form.b, 8, form.depth), form);
}

void multiply_in_warpgroup(Context& context) {
  const auto form = std::bit_cast<ProductForm>(context.step->offset);
  const std::span staged{context.warp.matrices.staged};
  require_defined(context, context.step->sources[2], "as a condition");
  if ((context.source(2, 0) & 1) == 0) { std::ranges::fill(staged.first(form.sum_words()), Word{}); }
  const Lines a = form.a_is_shared
                      ? lines_in_shared(context, 0, form.transposes_a, context.warp.index % 4 * rows_of_warp,
                                        {form.a, rows_of_warp, form.depth})
                      : lines_in_registers(&staged[form.sum_words()], form.a, rows_of_warp, form.depth);
  add_products(staged.first(form.sum_words()), a,
               lines_in_shared(context, 1, form.transposes_b, 0, {form.b, 8U * form.columns, form.depth}), form);
}

}  // namespace ptxx::simulator
