// The hash by which a primitive knows a lambda that it has compiled before.
#include "dsl/results.hpp"

#include <map>

#include "support/inputs.hpp"

namespace ptxx {
namespace {

// From so few choices that many programs differ in just one of them.
AnyValue short_random_program(u64 seed) {
  Random random{seed};
  Items values{parameter(Scalar::u32), parameter(random.below(4) == 0 ? Scalar::u16 : Scalar::u32)};
  AnyVar kept = values.front();
  const auto any = [&] { return values[random.below(values.size())]; };
  for (u64 steps = 1 + random.below(3); steps-- > 0;) {
    const AnyValue a = any();
    const AnyValue b = any();
    switch (random.below(6)) {
      case 0: values.emplace_back(convert<u32>(a - b)); break;
      case 1: values.emplace_back(a * static_cast<u32>(random.below(3))); break;
      case 2: values.emplace_back(kept); break;
      case 3: kept = a; break;
      case 4:
        if_ (a < b) { kept += a; }
        break;
      default: while_ (kept < a) { kept = kept + b;
        }
    }
  }
  return any();
}

TEST_CASE("programs with one identity have one text") {
  std::map<std::pair<u64, u64>, std::string> texts;
  std::size_t repeats = 0;
  for (u64 seed = 0; seed < 3000; ++seed) {
    const KernelIdentity identity = trace_identity(sm_90, [&] { keep(short_random_program(seed)); });
    const std::string text = trace_ptx("program", {.line_info = false}, sm_90, [&] {
      const AnyValue result = short_random_program(seed);
      *pointer_parameter(result.layout()) = result;
    });
    const auto [known, is_new] = texts.try_emplace({identity.high, identity.low}, text);
    if (!is_new && known->second != text) { FAIL_CHECK(known->second << "has the identity of\n" << text); }
    repeats += is_new ? 0 : 1;
  }
  CHECK(repeats > 500);
}

}  // namespace
}  // namespace ptxx
