#include "runtime/conformance/forms.hpp"

#include <fmt/core.h>

#include <sstream>

namespace ptxx::conformance {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream{text};
  std::vector<std::string> words;
  for (std::string word; stream >> word;) { words.push_back(word); }
  return words;
}

/// Every text that choosing one alternative from each `(a|b|c)` gives.
std::vector<std::string> expand(const std::string& pattern) {
  std::vector<std::string> texts{pattern};
  std::vector<std::string> finished;
  while (!texts.empty()) {
    const std::string text = texts.back();
    texts.pop_back();
    const auto open = text.find('(');
    if (open == std::string::npos) {
      finished.push_back(text);
      continue;
    }
    const auto close = text.find(')', open);
    std::istringstream choices{text.substr(open + 1, close - open - 1) + "|"};
    for (std::string choice; std::getline(choices, choice, '|');) {
      texts.push_back(text.substr(0, open) + choice + text.substr(close + 1));
    }
  }
  return finished;
}

std::string with_type(std::string text, const std::string& type) {
  for (auto at = text.find('#'); at != std::string::npos; at = text.find('#')) { text.replace(at, 1, type); }
  return text;
}

/// Stands for one form for each type, which `#` becomes, and each choice of alternatives. A pattern that is only a
/// mnemonic gets the operands of the signature, which lists the result's type and then theirs.
struct Family {
  std::string pattern;
  std::string types;
  std::string signature;
  double tolerance = 0;
  double scale = 0;
};

std::vector<Form> forms_of(const std::vector<Family>& families) {
  std::vector<Form> forms;
  for (const Family& family : families) {
    for (const std::string& type : words_of(family.types)) {
      const std::vector<std::string> signature = words_of(with_type(family.signature, type));
      const std::string operands = std::string{" %d, %a, %b, %c, %e"}.substr(0, 4 * signature.size() - 1) + ";";
      for (const std::string& code : expand(with_type(family.pattern, type))) {
        forms.push_back({code.ends_with(';') ? code : code + operands,
                         signature[0],
                         {signature.begin() + 1, signature.end()},
                         family.tolerance,
                         family.scale});
      }
    }
  }
  return forms;
}

const std::string integers = "u16 s16 u32 s32 u64 s64";
const std::string all_integers = "u8 s8 " + integers;
const std::string rounded = "(rn|rz|rm|rp)";
const std::string to_whole = "(rni|rzi|rmi|rpi)";
const std::string float_relation = "(eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan)";

}  // namespace

std::vector<Form> integer_forms() {
  return forms_of({
      {"(add|sub|mul.lo|mul.hi|min|max).#", integers, "# # #"},
      // PTX leaves division by zero open.
      {"setp.ne.# %p, %b, 0; selp.# %x, %b, 3, %p; (div|rem).# %d, %a, %x;", integers, "# # #"},
      {"(mad.lo|mad.hi|sad).#", integers, "# # # #"},
      {"(add.sat|sub.sat|min.relu|max.relu).#", "s32", "# # #"},
      {"(mad.hi|mad24.hi).sat.#", "s32", "# # # #"},
      {"mul24.(lo|hi).#", "u32 s32", "# # #"},
      {"mad24.(lo|hi).#", "u32 s32", "# # # #"},
      {"mad.wide.#", "u16 s16", "u32 # # u32"},
      {"mad.wide.#", "u32 s32", "u64 # # u64"},
      {"(neg|abs).#", "s16 s32 s64", "# #"},
      {"add.cc.# %x, %a, %b; addc.cc.# %x, %c, %x; addc.# %d, %x, 0;", "u32 s32 u64", "# # # #"},
      {"sub.cc.# %x, %a, %b; subc.cc.# %x, %c, %x; subc.# %d, %x, 0;", "u32 s32 u64", "# # # #"},
      {"mad.(lo|hi).cc.# %x, %a, %b, %c; madc.(lo|hi).cc.# %x, %a, %c, %x; addc.# %d, %x, 0;", "u32 s32 u64",
       "# # # #"},
      {"(dp4a|dp2a.lo|dp2a.hi).#.(u32|s32)", "u32 s32", "# # # #"},
      {"(and|or|xor).#", "pred b16 b32 b64", "# # #"},
      {"(not|cnot).#", "b16 b32 b64", "# #"},
      {"shl.#", "b16 b32 b64", "# # count"},
      {"shr.#", integers, "# # count"},
      {"shl.# %d, %a, (0|7|15|64);", "b16 b32 b64", "# #"},
      {"shr.# %d, %a, (0|7|15|64);", integers, "# #"},
      {"(popc|clz).#", "b32 b64", "u32 #"},
      {"brev.#", "b32 b64", "# #"},
      {"bfind(|.shiftamt).#", "u32 s32 u64 s64", "u32 #"},
      {"bfe.#", "u32 s32 u64 s64", "# # count count"},
      {"bfi.#", "b32 b64", "# # # count count"},
      {"shf.(l|r).(wrap|clamp).#", "b32", "# # # count"},
      {"bmsk.(wrap|clamp).#", "b32", "# count count"},
      {"szext.(wrap|clamp).#", "u32 s32", "# # count"},
      {"sub.s32 %x, %c, 16; fns.# %d, %a, %b, %x;", "b32", "# # lane lane"},
      {"prmt.#(|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16)", "b32", "# # # #"},
      {"lop3.# %d, %a, %b, %c, (0x1e|0x80|0x96|0xca);", "b32", "# # # #"},
      {"setp.(eq|ne|lt|le|gt|ge).#", integers, "pred # #"},
      {"setp.(lo|ls|hi|hs).#", "u16 u32 u64", "pred # #"},
      {"setp.lt.(and|or|xor).# %d, %a, %b, (|!)%c;", "s32", "pred # # pred"},
      {"set.lt.(u32|f32).#", "s16 u64", "b32 # #"},
      {"selp.#", "b16 b32 b64", "# # # pred"},
      {"slct.#.s32", "b16 b64", "# # # s32"},
      {"slct(|.ftz).#.f32", "b32", "# # # f32"},
  });
}

std::vector<Form> floating_forms() {
  constexpr double smallest = 0x1p-126;
  return forms_of({
      {"(add|sub|mul)." + rounded + "(|.ftz)(|.sat).#", "f32", "# # #"},
      {"(add|sub|mul|div)." + rounded + ".#", "f64", "# # #"},
      {"div." + rounded + "(|.ftz).#", "f32", "# # #"},
      {"fma." + rounded + "(|.ftz|.sat).#", "f32", "# # # #"},
      {"(fma|mad)." + rounded + ".#", "f64", "# # # #"},
      {"(rcp|sqrt)." + rounded + ".#", "f32 f64", "# #"},
      {"(rcp|sqrt).rn.ftz.#", "f32", "# #"},
      {"(add|sub|mul).rn(|.ftz|.sat).#", "f16 f16x2", "# # #"},
      {"(add|sub|mul).rn.#", "bf16 bf16x2", "# # #"},
      {"fma.rn(|.relu).#", "f16 f16x2 bf16 bf16x2", "# # # #"},
      {"fma.rn(.ftz|.sat).#", "f16", "# # # #"},
      {"(min|max)(|.NaN).#", "f32 f16 f16x2 bf16 bf16x2", "# # #"},
      {"(min|max).ftz.#", "f32 f16", "# # #"},
      {"(min|max|copysign).#", "f64", "# # #"},
      {"copysign.#", "f32", "b32 # #"},
      {"(neg|abs).#", "f32 f64 f16 f16x2 bf16 bf16x2", "# #"},
      {"(neg|abs).ftz.#", "f32 f16", "# #"},
      {"setp." + float_relation + ".#", "f32 f64 f16 bf16", "pred # #"},
      {"setp.(eq|lt).ftz.#", "f32 f16", "pred # #"},
      {"set.(ltu|ge).u32.#", "f32 f64 f16 f16x2 bf16x2", "u32 # #"},
      {"set.gt.#.#", "f32 f16 f16x2", "# # #"},
      {"testp.(finite|infinite|number|notanumber|normal|subnormal).#", "f32 f64", "pred #"},
      {"(rcp|sqrt|rsqrt|ex2).approx(|.ftz).#", "f32", "# #", 0x1p-21, smallest},
      {"div.(approx|full).#", "f32", "# # #", 0x1p-21, smallest},
      {"lg2.approx(|.ftz).#", "f32", "# #", 0x1p-21, 1},
      {"(sin|cos).approx.#", "f32", "# angle", 0x1p-20, 1},
      {"tanh.approx.#", "f32", "# #", 0x1p-10, smallest},
      {"(ex2|tanh).approx.#", "f16 f16x2", "# #", 0x1p-9, 0x1p-14},
      {"(ex2.approx.ftz|tanh.approx).#", "bf16", "# #", 0x1p-6, smallest},
      {"rsqrt.approx.#", "f64", "# #", 0x1p-50},
      {"(rcp|rsqrt).approx.ftz.#", "f64", "# #", 0x1p-19},
  });
}

std::vector<Form> conversion_forms() {
  std::vector<Family> families{
      {"cvt." + rounded + "(|.ftz|.sat).f32.#", "f64", "f32 #"},
      {"cvt(|.ftz|.sat).f64.#", "f32", "f64 #"},
      {"cvt." + rounded + ".f16.#", "f32 f64 bf16", "f16 #"},
      {"cvt." + rounded + ".bf16.#", "f32 f64 f16", "bf16 #"},
      {"cvt.(rn|rz)(.relu|.satfinite).#.f32", "f16 bf16", "# f32"},
      {"cvt.rn(.ftz|.sat).#.f32", "f16", "# f32"},
      {"cvt.(rn|rz)(|.relu).#.f32", "f16x2 bf16x2", "# f32 f32"},
      {"cvt.(rn|rz|rna).tf32.#", "f32", "f32 #"},
      {"cvt.f32.#", "f16 bf16", "f32 #"},
      {"cvt.f64.#", "f16 bf16", "f64 #"},
      {"cvt." + to_whole + ".#.#", "f16 bf16 f32 f64", "# #"},
      {"cvt(.ftz|.sat|.rpi.ftz).#.#", "f32", "# #"},
      {"cvt.rpi.ftz.#.f32", "s32", "# f32"},
      {"mov.b64 %d, {%a, %b};", "b32", "b64 # #"},
      {"mov.b64 %d, {%a, %b, %c, %e};", "b16", "b64 # # # #"},
      {"mov.b32 {%x, %d}, %a;", "b16", "# b32"},
      {"cvt.(s32|u32).(s8|u8|s16|u16) %d, %a;", "b32", "# #"},
      {"cvt.(s8|u8|s16|u16).s32 %d, %a;", "b32", "# #"},
  };
  for (const std::string& integer : words_of(all_integers)) {
    families.push_back({"cvt." + integer + ".#", all_integers, integer + " #"});
    families.push_back({fmt::format("cvt.{}.{}.#", to_whole, integer), "f16 f32 f64", integer + " #"});
    families.push_back({fmt::format("cvt.{}.#.{}", rounded, integer), "f16 f32 f64", "# " + integer});
  }
  for (const std::string& integer : words_of(integers)) {
    families.push_back({"cvt.(rni|rzi)." + integer + ".#", "bf16", integer + " #"});
    families.push_back({"cvt.(rn|rm).#." + integer, "bf16", "# " + integer});
  }
  for (const std::string& integer : words_of("u8 s8 u16 s16 u32 s32")) {
    families.push_back({"cvt.sat." + integer + ".#", "u64 s64", integer + " #"});
  }
  families.push_back({"cvt.sat.u64.#", "s8 s32 s64", "u64 #"});
  families.push_back({"cvt.sat.s64.#", "u64", "s64 #"});
  return forms_of(families);
}

std::vector<Form> warp_and_atomic_forms() {
  std::vector<Family> families{
      {"shfl.sync.(up|down|bfly|idx).# %d, %a, %b, (0|31|0x1800|0x181f|0x1c03|%c), -1;", "b32", "# # count #"},
      {"vote.sync.(all|any|uni).# %d, (|!)%a, -1;", "pred", "# #"},
      {"vote.sync.ballot.# %d, %a, -1;", "b32", "# pred"},
      {"match.(any|all).sync.# %d, %a, -1;", "b32 b64", "b32 #"},
      {"redux.sync.(add|min|max).# %d, %a, -1;", "u32 s32", "# #"},
      {"redux.sync.(and|or|xor).# %d, %a, -1;", "b32", "# #"},
      {"bar.red.popc.# %d, 0, %a;", "u32", "# pred"},
      {"mov.# %d, (%laneid|%lanemask_eq|%lanemask_lt|%lanemask_le|%lanemask_gt|%lanemask_ge);", "u32", "#"},
      {"st.global.b64 [%cell], %a; ld.global.(s8|u8|s16|u16|s32|u32) %d, [%cell+4];", "b64", "# #"},
  };
  const std::vector<std::pair<std::string, std::string>> atomics{{"(add|min|max).#", "u32 s32 u64"},
                                                                 {"(min|max).#", "s64"},
                                                                 {"(inc|dec).#", "u32"},
                                                                 {"(and|or|xor|exch).#", "b32 b64"},
                                                                 {"add.#", "f32 f64"},
                                                                 {"add.noftz.#", "f16 f16x2 bf16 bf16x2"},
                                                                 {"cas.#", "b16 b32 b64"}};
  for (const auto& [space, address] : {std::pair{"global", "%cell"}, std::pair{"shared", "%slot"}}) {
    for (const auto& [operation, types] : atomics) {
      for (const std::string& type : words_of(types)) {
        families.push_back({fmt::format("st.{0}.b{2} [{1}], %a; atom.{0}.{3} %x, [{1}], %b{4}; ld.{0}.b{2} %d, [{1}];",
                                        space, address, width_of(type), operation, operation == "cas.#" ? ", %c" : ""),
                            type, "# # # #"});
      }
    }
  }
  return forms_of(families);
}

}  // namespace ptxx::conformance
