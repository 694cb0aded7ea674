#include "runtime/conformance/forms.hpp"
#include "support/assembler.hpp"

#include <ptxx/runtime.hpp>

#include <fmt/core.h>
#include <catch2/catch_test_macros.hpp>

#include <map>

namespace ptxx::conformance {
namespace {

constexpr u32 block_threads = 128;
constexpr std::size_t forms_per_kernel = 40;
constexpr std::size_t max_differences_shown = 3;

std::string declare(const std::string& type, std::string_view names) {
  return type == "pred" ? fmt::format(".reg .pred {};\n", names)
                        : fmt::format(".reg .b{} {};\n", std::max(width_of(type), 16U), names);
}

/// Forms that run together, with the operands that they need.
class Suite {
 public:
  explicit Suite(std::vector<Form> forms) : forms_(std::move(forms)) {
    for (std::size_t index = 0; index < forms_.size(); ++index) {
      if (index % forms_per_kernel == 0) { begin_kernel(index); }
      add_form(index);
      if ((index + 1) % forms_per_kernel == 0 || index + 1 == forms_.size()) { text_ += "ret;\n}\n"; }
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  /// The results of the first `count` cases of each form.
  [[nodiscard]] std::vector<u64> run(const Device& device, std::size_t count) const {
    Stream stream{device};
    const Module module = device.load_ptx(text_);
    Buffer<u64> operands = stream.upload(operands_);
    Buffer<u64> results = stream.zeros<u64>(forms_.size() * cases);
    for (std::size_t first = 0; first < forms_.size(); first += forms_per_kernel) {
      stream.launch(module.kernel<void(const u64*, u64*)>(fmt::format("from_{}", first)),
                    {.grid = count / block_threads, .block = block_threads}, operands, results);
    }
    return stream.download(results);
  }

  void compare(const std::vector<u64>& simulated, const std::vector<u64>& real) const {
    for (std::size_t index = 0; index < forms_.size(); ++index) {
      const Form& form = forms_[index];
      std::size_t differences = 0;
      std::string shown;
      for (std::size_t at = index * cases; at < (index + 1) * cases; ++at) {
        if (agree(form, real[at], simulated[at]) || ++differences > max_differences_shown) { continue; }
        shown += fmt::format("\n{}gives {:x} on the GPU, but {:x}", describe_case(form, at % cases), real[at],
                             simulated[at]);
      }
      INFO(form.code << shown);
      CHECK(differences == 0);
    }
  }

 private:
  void begin_kernel(std::size_t first) {
    text_ += fmt::format(R"(.visible .entry from_{}(.param .u64 operands, .param .u64 results) {{
      .reg .b64 %in, %out, %cell, %wide; .reg .b32 %case, %slot, %thread; .reg .pred %p, %q;
      .shared .align 8 .b64 slots[128];
      mov.u32 %thread, %tid.x; mov.u32 %case, %ctaid.x; mad.lo.u32 %case, %case, 128, %thread;
      mov.u32 %slot, slots; mad.lo.u32 %slot, %thread, 8, %slot;
      ld.param.u64 %in, [operands]; mad.wide.u32 %in, %case, 8, %in;
      ld.param.u64 %out, [results]; mad.wide.u32 %out, %case, 8, %out;
    )",
                         first);
  }

  void add_form(std::size_t index) {
    const Form& form = forms_[index];
    text_ +=
        "{\n" + declare(form.result, "%d, %x") + fmt::format("add.u64 %cell, %out, {};\n", index * cases * sizeof(u64));
    for (std::size_t position = 0; position < form.operands.size(); ++position) {
      const std::string& type = form.operands[position];
      const std::string name{'%', "abce"[position]};
      const std::size_t offset = column_of(type, position) * sizeof(u64);
      text_ += declare(type, name);
      text_ += type == "pred"
                   ? fmt::format("ld.global.u64 %wide, [%in+{}]; setp.ne.u64 {}, %wide, 0;\n", offset, name)
                   : fmt::format("ld.global.b{} {}, [%in+{}];\n", std::max(width_of(type), 16U), name, offset);
    }
    text_ += form.code + "\n";
    text_ += form.result == "pred" ? "selp.u64 %wide, 1, 0, %d; st.global.u64 [%cell], %wide;\n}\n"
                                   : fmt::format("st.global.b{} [%cell], %d;\n}}\n", width_of(form.result));
  }

  std::size_t column_of(const std::string& type, std::size_t position) {
    const auto [entry, is_new] = columns_.try_emplace({type, position}, operands_.size());
    if (is_new) {
      const std::vector<u64> column = operands_of(type, position);
      operands_.insert(operands_.end(), column.begin(), column.end());
    }
    return entry->second;
  }

  [[nodiscard]] std::string describe_case(const Form& form, std::size_t index) const {
    std::string text;
    for (std::size_t position = 0; position < form.operands.size(); ++position) {
      const std::string& type = form.operands[position];
      text += fmt::format("{:x} ", operands_[columns_.at({type, position}) + index] & ~u64{0} >> (64 - width_of(type)));
    }
    return text;
  }

  std::vector<Form> forms_;
  std::string text_ = ".version 8.1\n.target sm_90\n.address_size 64\n";
  std::vector<u64> operands_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> columns_;
};

constexpr std::array all_forms{integer_forms, floating_forms, conversion_forms, warp_and_atomic_forms};

}  // namespace

TEST_CASE("every form of instruction runs clean on the simulator, with the same results unchecked") {
  for (const auto family : all_forms) {
    const Suite suite{family()};
    const bool same =
        suite.run(Device::simulator(), block_threads) == suite.run(Device::simulator({.checks = false}), block_threads);
    CHECK(same);
  }
}

TEST_CASE("every form of instruction is valid PTX") {
  for (const auto family : all_forms) { check_assembles(Suite{family()}.text()); }
}

TEST_CASE("the simulator computes what a GPU does") {
  if (Device::count() == 0 || Device::gpu().compute_capability() < sm_90) { SKIP("there is no GPU of sm_90 or later"); }
  for (const auto family : all_forms) {
    const Suite suite{family()};
    suite.compare(suite.run(Device::simulator(), cases), suite.run(Device::gpu(), cases));
  }
}

}  // namespace ptxx::conformance
