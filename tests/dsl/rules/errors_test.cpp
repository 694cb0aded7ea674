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

using P = Global<i32>;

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
  refused("only in a device_function", [](P) { return_(); });
}

TEST_CASE("pointers keep their promises") {
  CHECK_THROWS_MATCHES(trace([](P p) { Var from = p.never_written(); from = Global<const i32>{p}; }), Error, is_error(ErrorKind::trace, "never_written"));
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
}

TEST_CASE("intrinsics check their arguments") {
  refused("redux needs sm_80 or later", [](P p) { *p = redux_add(*p); });
  refused("not a power of two", [](P p) { *p = shuffle(*p, 0, {.width = 3}); });
  refused("no such atomic operation on u8", [](P p) { atomic_add(p.as<u8>(), 1); });
  refused("global or shared memory", [](P) { atomic_add(local<i32>(1), 1); });
  refused("an atomic load is relaxed", [](P p) { atomic_load(p, Order::release); });
  refused("from 1 to 15", [](P) { sync_block({16, 32}); });
  refused("2 fields for 1 arguments", [](P p) { print("{} {}", *p); });
  refused("without its partner", [](P) { print("{"); });
  refused("cannot read the field", [](P p) { print("{:n}", *p); });
  refused("cannot write a i32 as 'f'", [](P p) { print("{:f}", *p); });
  refused("%2", [](P p) { *p = inline_ptx<i32>("add.s32 %0, %1, %2;", *p); });
  refused("only registers and labels", [](P) { inline_ptx("ret; } .func other() {"); });
  refused("needs sm_80", [](P p) { inline_ptx("cp.async.wait_all;", *p); });
  refused("cannot declare shared memory", [](P) { device_function("f", [] { shared<i32>(1); })(); });
  refused("write return_(value)", [](P p) { *p = device_function("f", [] { return_(); return Value{1}; })(); });
  refused("cannot name a variable", [](P) { global_variable<i32>("a;\nb"); });
  refused("another space or size", [](P) { global_variable<i32>("a"); global_variable<i32>("a", 2); });
}

void nest(P p, int depth) { if_ (*p) { depth == 0 ? exit_() : nest(p, depth - 1); } }

TEST_CASE("a kernel past a limit is refused") {
  refused("empty or larger than", [](P) { shared<i32>(1 << 20); });
  refused("local memory", [](P) { local<u8>(400'000); local<u8>(400'000); });
  refused("constant memory", [](P) { constant_variable<u8>("a", 40'000); constant_variable<u8>("b", 40'000); });
  refused("unrolled may have", [](P p) { for (int k : unrolled(0, 1 << 30)) { *p = k; } });
  refused("4194304 instructions", [](P) { while (true) { exit_(); } });
  CHECK_NOTHROW(trace([](P p) { nest(p, 999); }));
  CHECK_THROWS_MATCHES(trace([](P p) { nest(p, 1000); }), Error, is_error(ErrorKind::trace, "nest 1000 deep"));
}
// clang-format on

TEST_CASE("names and options that no device could take are refused at once") {
  const auto refuses = [](std::string_view name, const KernelOptions& options, const char* words) {
    CHECK_THROWS_MATCHES(kernel(name, options, [] {}), Error,
                         is_error(ErrorKind::configuration, "errors_test.cpp:", words));
  };
  for (const char* name : {"", "2x", "a b", "a\"b", "a\nb", "%a", "é", "$param_0", "WARP_SZ"}) {
    refuses(name, {}, "cannot name a kernel");
  }
  refuses("k", {.block = 1025}, "1 to 1024 threads");
  refuses("k", {.block = {{1, 1, 65}}}, "at most 64 in z");
  refuses("k", {.block = 32, .max_threads = 64}, "only without .block");
  refuses("k", {.min_blocks = 2}, "needs .block or .max_threads");
  refuses("k", {.max_registers = 256}, "from 16 to 255");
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
