// Small handwritten kernels for the runtime's tests.
#pragma once

#include <ptxx/runtime.hpp>

namespace ptxx::inline testing {

inline const std::string ptx_header = ".version 7.0\n.target sm_75\n.address_size 64\n";

/// A module with one kernel, whose registers %p, %r and %d are declared, and whose %r0 is the thread's global index.
inline std::string kernel_text(const std::string& head, const std::string& body, const std::string& before = "") {
  return ptx_header + before + "\n.visible .entry " + head + R"(
{
  .reg .pred %p<2>; .reg .b32 %r<8>; .reg .b64 %d<8>;
  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
  mad.lo.u32 %r0, %r0, %r1, %r2;
)" + body +
         "\n  ret;\n}\n";
}

/// Adds `amount` to one element for each thread.
inline const std::string add_text = kernel_text("add(.param .u64 data, .param .u32 amount)", R"(
  ld.param.u64 %d0, [data]; ld.param.u32 %r1, [amount];
  mad.wide.u32 %d0, %r0, 4, %d0;
  ld.global.u32 %r2, [%d0]; add.u32 %r2, %r2, %r1; st.global.u32 [%d0], %r2;)");
using AddSignature = void(u32*, u32);

/// Records a data error at each element that is not zero.
inline const std::string expect_zeros_text = kernel_text("expect_zeros(.param .u64 data, .param .u64 status)", R"(
  ld.param.u64 %d0, [data]; ld.param.u64 %d1, [status];
  mad.wide.u32 %d0, %r0, 4, %d0; ld.global.u32 %r1, [%d0];
  setp.ne.u32 %p0, %r1, 0;
  mad.wide.u32 %d2, %r0, 16777216, 5;
  @%p0 red.global.min.u64 [%d1], %d2;)",
                                                         "// ptxx: error 5 \"expect_zeros: not zero\"");

/// Any text as a `KernelSource`.
template <class Sig>
struct TextSource {
  using signature = Sig;

  std::string kernel_name;
  std::string text;
  /// Counts the times that its text was asked for.
  int* requests = nullptr;

  [[nodiscard]] KernelIdentity identity() const { return {0x7e57, std::hash<std::string>{}(text)}; }
  [[nodiscard]] std::string_view name() const { return kernel_name; }
  [[nodiscard]] std::string ptx(Target /*any*/) const {
    if (requests != nullptr) { ++*requests; }
    return text;
  }
};

inline const TextSource<AddSignature> add{"add", add_text};
inline const TextSource<void(const u32*)> expect_zeros{"expect_zeros", expect_zeros_text};

/// A kernel of its own for each `value`, which it stores.
inline TextSource<void(u32*)> store_constant(u32 value, int* requests = nullptr) {
  const std::string body = "ld.param.u64 %d0, [out]; st.global.u32 [%d0], " + std::to_string(value) + ";";
  return {"store", kernel_text("store(.param .u64 out) .reqntid 1", body), requests};
}

/// Holds up a GPU's stream until it is opened, or for a second or two at most. The simulator, which finishes each
/// launch before it returns, is never held up.
class Gate {
 public:
  explicit Gate(const Stream& stream) : open_(stream.device().allocate_pinned<u32>(1)) {
    static const TextSource<void(u32*)> spin{"spin", kernel_text("spin(.param .u64 flag)", R"(
  ld.param.u64 %d0, [flag];
again:
  ld.relaxed.sys.u32 %r1, [%d0]; add.u32 %r0, %r0, 1;
  setp.eq.u32 %p0, %r1, 0; setp.lt.and.u32 %p0, %r0, 2000000, %p0;
  @%p0 bra again;)")};
    open_[0] = stream.device().is_simulator() ? 1 : 0;
    stream.launch(spin, {.block = 1}, open_);
    passed_ = stream.record();
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { __atomic_store_n(open_.begin(), 1U, __ATOMIC_RELEASE); }

  /// Lets the stream go on, and returns whether nothing had waited for it.
  [[nodiscard]] bool open() const {
    const bool nothing_waited = open_[0] == 1 || !passed_->is_done();
    __atomic_store_n(open_.begin(), 1U, __ATOMIC_RELEASE);
    return nothing_waited;
  }

 private:
  PinnedBuffer<u32> open_;
  std::optional<Event> passed_;
};

}  // namespace ptxx::inline testing
