#include <ptxx/runtime.hpp>

#include "support/must_not_compile.hpp"

using namespace ptxx;

using Scale = KernelRef<void(f32*, f32, u32)>;

MUST_NOT_COMPILE("no matching", Stream stream, Scale scale, Span<f32> data) { stream.launch(scale, {}, data, 2.0F); }

MUST_NOT_COMPILE("no matching", Stream stream, Scale scale, Span<i32> data) { stream.launch(scale, {}, data, 2.0F, 1); }

MUST_NOT_COMPILE("no matching", Stream stream, Scale scale, Span<const f32> data) {
  stream.launch(scale, {}, data, 2.0F, 1);
}

MUST_NOT_COMPILE("no matching", Stream stream, Scale scale, Span<f32> data) { stream.launch(scale, {}, data, 2.0, 1); }

MUST_NOT_COMPILE("no matching", Stream stream, Scale scale, Span<f32> data) {
  stream.launch(scale, {}, data, 2.0F, 1.5F);
}

MUST_NOT_COMPILE("no matching", Stream stream, KernelRef<> any, std::vector<f32> host) { stream.launch(any, {}, host); }

MUST_NOT_COMPILE("no matching", Stream stream, Span<f32> from, Span<i32> to) { stream.copy(from, to); }
