#include "support/errors.hpp"

#include <fmt/core.h>

#include "dsl/results.hpp"

namespace ptxx {
namespace {

using Body = void (*)(Global<i32>);

void trace(Body body, Target target = sm_90) {
  trace_ptx("test", {}, target, [&] { body(pointer_parameter(Scalar::i32)); });
}

// The body is written on the line of the call, which the error must name.
void refused(const char* words, Body body, Location where = Location::current()) {
  CAPTURE(where.line);
  const std::string place = fmt::format("errors_test.cpp:{}: ", where.line);
  CHECK_THROWS_MATCHES(trace(body, sm_75), Error, is_error(ErrorKind::trace, place, words));
}

Value<i32> loaded(Global<i32> p) { return *p; }

// Its result's type is that of an expression without effects.
auto claims_a_place(Global<i32> p) {
  const Value place = atomic_add(p, 1);
  return place < 4;
}

Value<i32> cleared(Global<i32> p) { return *p = 0; }

using P = Global<i32>;
using Two = std::array<i32, 2>;

struct [[gnu::packed]] Tight {
  u8 tag;
  i32 number;
};

struct Link {
  i32* next;
  i32 count;
};

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) { all += text; }
  return all;
}

// clang-format off
TEST_CASE("host statements that would act otherwise on the device are refused") {
  refused("a host break, return or exception left this if_", [](P p) { if_ (*p) { *p = 1; return; } });
  refused("left this device loop", [](P p) { for (Value i : range(*p)) { *p = i; break; } *p = 0; });
  refused("left this device loop", [](P p) { while_ (*p) { return; } });
  refused("left this device loop", [](P p) { for (int k : unrolled(0, 2)) { if_ (p[k]) { break_(); } break; } });
  refused("no device code in it", [](P p) { for (Value i : range(4)) { if_ (p[i]) continue; } });
  refused("no device code in it", [](P p) { bool found = false; if_ (*p) found = true; *p = found; });
  refused("reached twice", [](P p) { while_ (*p) { for (int k = 0; k < 2; ++k) { if_ (p[k]) { break_(); } } } });
  refused("continue_() is in no device loop", [](P) { continue_(); });
  refused("wrap that side in [&]", [](P p) { *p = select(thread_index() < 4, loaded(p), 0); });
  refused("rather than `auto x", [](P p) { p[1] = [&]() -> Value<i32> { auto old = p[0]; p[0] = 0; return old; }(); });
  refused("rather than `auto x", [](P p) { Var s = *p; *p = [&]() -> Value<i32> { auto r = s * 2; s += 1; return r; }(); });
  refused("wrap that side in [&]", [](P p) { Var n = *p; *p = select(thread_index() < 4, ++n, 0); });
  refused("a possibly negative value", [](P p) { AnyVar x = *p; x /= sizeof(int); });
  refused("a host value before && or || rules that out", [](P p) { bool wanted = false; if_ (wanted && claims_a_place(p)) { *p = 1; } });
  refused("a host value before && or || rules that out", [](P p) { bool sure = true; while_ (sure || claims_a_place(p)) { break_(); } });
  refused("give it a name first", [](P p) { p[1] = p[0] << cleared(p); });
  refused("wrap that side in [&]", [](P p) { *select(thread_index() < 4, p + p[1], p) = 0; });
  refused("wrap that side in [&]", [](P p) { Var q = p; *select(thread_index() < 4, p, ++q) = 0; });
  refused("only in a device_function", [](P) { return_(); });
}

TEST_CASE("pointers keep their promises") {
  refused("never_written", [](P p) { Var from = p.never_written(); from = Global<const i32>{p}; });
  refused("only a Global can be null", [](P) { Var q = shared(Scalar::i32, 1); q = nullptr; });
  refused("only a Global can be null", [](P) { *select(thread_index() < 4, shared<i32>(1), nullptr) = 0; });
  refused("this is a Shared<i32>, and a Global<const i32> is needed", [](P p) { *select(thread_index() < 4, p, shared(Scalar::i32, 1)) = 0; });
  refused("this is a Global<u8>, and a Global<const i32> is needed", [](P p) { *p = AnyPointer{p} < p.as(Scalar::u8); });
  refused("only a pointer to global memory can be stored", [](P p) { *p.as<Link>() = {shared<i32>(1), 0}; });
  refused("prefetch needs a pointer to global memory", [](P) { prefetch(shared<i32>(1)); });
  CHECK(results<i32>(2, [](P p) { p[0] = local<i32>(1) != nullptr; p[1] = shared<i32>(1) == nullptr; }) == std::vector{1, 0});
}

TEST_CASE("a value stays in the scope and the kernel that made it") {
  refused("inside the if_ at errors_test.cpp:", [](P p) { AnyValue x; if_ (*p) { x = p[1]; } *p = x + 1; });
  refused("inside the for at errors_test.cpp:", [](P p) { AnyValue x; for (Value i : range(4)) { x = i; } *p = x; });
  refused("has not been given a value", [](P p) { *p = AnyValue{}; });
  refused("another kernel", [](P p) { static const Value first = *p; trace([](P q) { *q = first; }); });
  refused("another kernel or function", [](P p) { device_function("f", [&] { *p = 1; })(); });
  CHECK_THROWS_MATCHES(thread_index(), Error, is_error(ErrorKind::trace, fmt::format("errors_test.cpp:{}: ", __LINE__), "outside any kernel"));
}

TEST_CASE("the type rules hold for host values and dynamic types") {
  refused("host value 300 does not fit u8", [](P p) { *p.as<u8>() = 300; });
  refused("host value 0.1 does not fit f32", [](P p) { *p.as<f32>() = 0.1; });
  refused("a possibly negative value", [](P p) { *p = thread_index() < -1; });
  refused("write convert<T>(x)", [](P p) { *p = AnyValue{*p.as<f32>()}; });
  refused("would lose bits", [](P p) { *p = AnyValue{*p.as<i64>()}; });
  refused("need integers", [](P p) { *p = AnyValue{*p.as<f32>()} << 1; });
  refused("bit_cast needs types of one size", [](P p) { *p = bit_cast(*p, Scalar::u8); });
  refused("this is a Global<i32>, and a Shared<i32> is needed", [](P p) { *Shared<i32>{AnyPointer{p}} = 0; });
  refused("is read-only", [](P p) { *AnyPointer{p.never_written()} = 0; });
  refused("the step is zero", [](P p) { for (Value i : range(0, *p, 0)) { *p = i; } });
  refused("range: %, ~, shifts", [](P p) { for (Value i : range(AnyValue{*p.as<f32>()})) { *p = i; } });
  refused("an index must be an integer", [](P p) { p[zero_of(Scalar::f32)] = 0; });
  refused("f16 and bf16 have no common type", [](P p) { *p = zero_of(Scalar::f16) < zero_of(Scalar::bf16); });
  refused("write 0.1f rather than 0.1", [](P p) { *p = zero_of(Scalar::f32) < 0.1; });
  refused("write 0.1f rather than 0.1", [](P p) { *p = pow(zero_of(Scalar::f32), 0.1) > 0; });
  refused("the exponent of ldexp", [](P p) { *p = ldexp(1.0F, zero_of(Scalar::f32)) > 0; });
  refused("a pair has only arithmetic", [](P p) { *p = zero_of(layout_of<f16x2>()) + 1; });
}

TEST_CASE("aggregates are used by their members") {
  refused("{i32, i32} has no member 2", [](P p) { *p = zero_of(layout_of<Two>())[2]; });
  refused("i32 has no member 0", [](P p) { *p = *p.member(0); });
  refused("has 2 members, and 1 were given", [](P) { aggregate_of(layout_of<Two>(), Items{1}); });
  refused("aggregates do not convert", [](P p) { *p = zero_of(layout_of<Two>()); });
  refused("needs scalars, not aggregates", [](P p) { *p = zero_of(layout_of<Two>()) + 1; });
  refused("needs scalars, not aggregates", [](P) { if_ (zero_of(layout_of<Two>())) { exit_(); } });
  refused("or a later one", [](P p) { const AnyValue two = *p.as<Two>(); *p = popcount(two); });
  refused("needs scalars, not aggregates", [](P p) { atomic_add(p.as(Layout::structure(4, 4, layout_of<std::array<u16, 2>>().members())), 1); });
  refused("only be moved whole", [](P p) { p.as<Tight>()[0][&Tight::number] = 1; });
  refused("only be moved whole", [](P p) { *p = Value<Tight>{Tight{}}[&Tight::number]; });
  refused("1 to 4096 scalars, not 5000 of i32", [](P p) { load(p, 5000); });
  refused("1 to 4096 scalars, not 0 of i32", [](P p) { store(p, {}); });
}

TEST_CASE("intrinsics check their arguments") {
  refused("redux needs sm_80 or later", [](P p) { *p = redux_add(*p); });
  refused("not a power of two", [](P p) { *p = shuffle(*p, 0, {.width = 3}); });
  refused("redux needs an integer of up to 32 bits, not f32", [](P p) { redux_add(*p.as<f32>()); });
  refused("pack_halves needs two f16", [](P p) { *p = pack_halves(zero_of(Scalar::f32), 1.0F); });
  refused("needs an f16x2 or a bf16x2, not u32", [](P p) { *p = low_half(zero_of(Scalar::u32)); });
  refused("dot_bytes needs 32-bit integers, not u8", [](P p) { *p = dot_bytes(zero_of(Scalar::u8), 1, 0); });
  refused("no 128-bit type", [](P p) { *p = mul_wide(zero_of(Scalar::i64), 1); });
  refused("need integers", [](P p) { *p = popcount(zero_of(Scalar::f32)); });
  refused("atomic_inc and atomic_dec need u32, not i32", [](P p) { atomic_inc(p, 1); });
  refused("an alignment of 48", [](P) { shared<i32>(1, 48); });
  refused("a tile must know the block's size", [](P) { declared_block_size("a tile"); });
  refused("a NUL character", [](P) { print(std::string_view{"a\0", 2}); });
  refused("a guard is not a predicate", [](P p) { inline_ptx("@%0 membar.gl;", *p); });
  refused("registers of 16, 32 or 64 bits", [](P) { inline_ptx(".reg .b8 small; mov.b8 small, 0;"); });
  refused("cannot declare a kernel's parameter", [](P) { device_function("f", [] { parameter(Scalar::i32); })(); });
  refused("gives a pointer, not a value", [](P p) { device_function("f", [](P q) { return_(0); return q; })(p); });
  refused("gives a value, not a pointer", [](P p) { device_function("f", [](P q) { return_(q); return Value{1}; })(p); });
  refused("this is a Global<u8>, and a Global<i32>", [](P p) { device_function("f", [](P q) { return_(q.as<u8>()); return q; })(p); });
  refused("this function gives nothing", [](P) { device_function("f", [] { return_(1); })(); });
  refused("since a kernel or function has that name", [](P) { global_variable<i32>("test"); });
  refused("in global or constant memory", [](P) { module_variable(Space::shared, "a", Scalar::i32, 1); });
  refused("no such atomic operation on u8", [](P p) { atomic_add(p.as<u8>(), 1); });
  refused("global or shared memory", [](P) { atomic_add(local<i32>(1), 1); });
  refused("an atomic load is relaxed", [](P p) { atomic_load(p, Order::release); });
  refused("from 1 to 15", [](P) { sync_block({16, 32}); });
  CHECK_THROWS_MATCHES(ptx_of([] { sync_block({1, 96}); }), Error, is_error(ErrorKind::trace, "threads up to 64"));
  refused("2 fields for 1 arguments", [](P p) { print("{} {}", *p); });
  refused("without its partner", [](P) { print("{"); });
  refused("cannot read the field", [](P p) { print("{:n}", *p); });
  refused("cannot write i32 as 'f'", [](P p) { print("{:f}", *p); });
  refused("cannot write a pointer as 'f'", [](P p) { print("{:f}", p); });
  refused("cannot write a string as 'd'", [](P) { print("{:d}", "a"); });
  refused("%2", [](P p) { *p = inline_ptx<i32>("add.s32 %0, %1, %2;", *p); });
  refused("only registers and labels", [](P) { inline_ptx("ret; } .func other() {"); });
  refused("needs sm_80", [](P p) { inline_ptx("cp.async.wait_all;", *p); });
  refused("cannot declare shared memory", [](P) { device_function("f", [] { shared<i32>(1); })(); });
  refused("write return_(value)", [](P p) { *p = device_function("f", [] { return_(); return Value{1}; })(); });
  refused("cannot name a variable", [](P) { global_variable<i32>("a;\nb"); });
  refused("another space or size", [](P) { global_variable<i32>("a"); global_variable<i32>("a", 2); });
}

constexpr int nest_line = __LINE__ + 1;
void nest(P p, int depth) { if_ (*p) { depth == 0 ? exit_() : nest(p, depth - 1); } }

TEST_CASE("a kernel past a limit is refused") {
  refused("empty or larger than", [](P) { shared<i32>(1 << 20); });
  refused("1048576 bytes of shared memory", [](P) { shared<u8>(600'000); shared<u8>(600'000); });
  refused("1048576 bytes of shared memory", [](P) { shared<u8>(600'000); const SharedScope scope; shared<u8>(600'000); });
  refused("an array of 0 i32 is empty", [](P) { local<i32>(0); });
  refused("may write 32 scalars", [](P p) { print("{}", load<33>(p)); });
  refused("may call 1024 device functions", [](P) { while (true) { device_function("f", [] {})(); } });
  refused("may have 65535 operands", [](P p) { inline_ptx("other %0" + repeated(", %0", 70'000) + ";", *p); });
  refused("16777216 values", [](P) { const AtLine at{Location::current()}; while (true) { zero_of(Scalar::i32); } });
  refused("local memory", [](P) { local<u8>(400'000); local<u8>(400'000); });
  refused("constant memory", [](P) { constant_variable<u8>("a", 40'000); constant_variable<u8>("b", 40'000); });
  refused("unrolled may have", [](P p) { for (int k : unrolled(0, 1 << 30)) { *p = k; } });
  refused("4194304 instructions", [](P) { while (true) { exit_(); } });
  CHECK_NOTHROW(trace([](P p) { nest(p, 999); }));
  CHECK_THROWS_MATCHES(trace([](P p) { nest(p, 1000); }), Error, is_error(ErrorKind::trace, fmt::format("errors_test.cpp:{}: ", nest_line), "nest 1000 deep"));
}
// clang-format on

TEST_CASE("names and options that no device could take are refused at once") {
  const auto refuses = [](std::string_view name, const KernelOptions& options, const char* words) {
    CHECK_THROWS_MATCHES(kernel(name, options, [] {}), Error,
                         is_error(ErrorKind::configuration, "errors_test.cpp:", words));
  };
  for (const char* name : {"", "2x", "a b", "a\"b", "a\nb", "%a", "é", "$param_0", "WARP_SZ", "vprintf"}) {
    refuses(name, {}, "cannot name a kernel");
  }
  refuses("k", {.block = 1025}, "1 to 1024 threads");
  refuses("k", {.block = {{1, 1, 65}}}, "at most 64 in z");
  refuses("k", {.block = 32, .max_threads = 64}, "only without .block");
  refuses("k", {.min_blocks = 2}, "needs .block or .max_threads");
  refuses("k", {.max_registers = 256}, "from 16 to 255");

  const auto here = [](const char* words, Location where = Location::current()) {
    return is_error(ErrorKind::configuration, fmt::format("errors_test.cpp:{}: ", where.line), words);
  };
  const auto nothing = [] {};
  CHECK_THROWS_MATCHES(device_function("a b", nothing), Error, here("cannot name a function"));
  CHECK_THROWS_MATCHES(kernel("k", nothing).ptx({7, 0}), Error, here("the oldest target is sm_75"));
  CHECK_THROWS_MATCHES(module_ptx({kernel("k", nothing), kernel("k", nothing)}, sm_90), Error, here("rename this"));
}

TEST_CASE("a fault names the line of C++, inside a device function too") {
  const u32 line = __LINE__;
  const auto put = device_function("put", [](Global<i32> p) { p[1] = 1; });
  const Stream stream{Device::simulator()};
  const auto run = [&] {
    stream.launch(kernel("stray", {.block = 1}, [&](Global<i32> p) { put(p); }), {.grid = 1}, stream.zeros<i32>(1));
    stream.synchronize();
  };
  CHECK_THROWS_MATCHES(run(), Error, is_error(ErrorKind::fault, fmt::format("errors_test.cpp:{}", line + 1)));
}

// Every construct, each inside the last, with a place to fail between any two.
void everything(Global<i32> p, int fail_at) {
  int place = 0;
  const auto step = [&] {
    if (place++ == fail_at) { throw_trace_error("planted"); }
    return Value{p[place]};
  };
  const auto inner = device_function("inner", [&](Global<i32> q) {
    if_ (*q > 0) {
      if (place++ == fail_at) { throw_trace_error("planted"); }
      return_();
    }
  });
  for (Value i : range(step())) {
    const SharedScope scope;
    *shared<i32>(1) = step();
    while_ (step() > i && (step() > 1 || select(i > 2, step, step) > 3)) {
      for (const int k : unrolled(0, 2)) {
        if_ (step() > k) {
          continue_();
        } else {
          inner(p);
          *p = step();
        }
      }
    }
  }
}

TEST_CASE("an error anywhere unwinds cleanly, and a kernel that failed can be traced again") {
  int fail_at = -1;
  const auto body = [&](Global<i32> p) { everything(p, fail_at); };
  const auto make = [&] { return kernel("everything", body); };
  const std::string whole = make().ptx(sm_90);
  for (int place = 0; place < 11; ++place) {
    CAPTURE(place);
    const auto failing = make();
    fail_at = place;
    CHECK_THROWS_MATCHES(failing.ptx(sm_90), Error, is_error(ErrorKind::trace, "planted"));
    CHECK_THROWS_MATCHES(sync_block(), Error, is_error(ErrorKind::trace, "outside any kernel"));
    fail_at = -1;
    CHECK(failing.ptx(sm_90) == whole);
  }
}

}  // namespace
}  // namespace ptxx
