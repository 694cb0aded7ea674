#include <ptxx/dsl/tensor_cores.hpp>

#include "support/must_not_compile.hpp"

using namespace ptxx;

MUST_NOT_COMPILE("an operand's fragment holds") { FragmentA<f64> a{{16, 16}}; }

MUST_NOT_COMPILE("an accumulator holds") { WarpAccumulator<u8> sum{{16, 8}}; }

MUST_NOT_COMPILE("both matrices need one type", WarpAccumulator<f32> sum, FragmentA<f16> a, FragmentB<bf16> b) {
  mma(sum, a, b);
}

MUST_NOT_COMPILE("integers add up in i32", WarpAccumulator<f32> sum, FragmentA<i8> a, FragmentB<i8> b) {
  mma(sum, a, b);
}

MUST_NOT_COMPILE("mma takes a WarpAccumulator", WarpAccumulator<f32> sum, FragmentA<f16> a, FragmentB<f16> b) {
  mma(sum, b, a);
}

MUST_NOT_COMPILE("keep f32 as tf32", WarpgroupAccumulator<f32> sum, SharedMatrix<f32> a) { wgmma(sum, a, a); }

MUST_NOT_COMPILE("wgmma takes a WarpgroupAccumulator", WarpAccumulator<f32> sum, SharedMatrix<f16> a) {
  wgmma(sum, a, a);
}

MUST_NOT_COMPILE("write converted<T>()", WarpAccumulator<f32> sum, SharedMatrix<bf16> matrix) { sum.store(matrix); }

MUST_NOT_COMPILE("read-only", WarpAccumulator<i32> sum, MatrixView<const i32> matrix) { sum.store(matrix); }

MUST_NOT_COMPILE("only one of f16 or bf16", WarpAccumulator<f32> sum) { auto a = sum.as_operand<tf32>(); }

MUST_NOT_COMPILE("1, 2 or 4 blocks", Shared<f16> row) { ldmatrix<3>(row); }
