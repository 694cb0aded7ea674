#include "simulator/corpus.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace ptxx::simulator::test {
namespace {

Snippet choose_twin(Snippet snippet, bool buggy) {
  std::string& text = snippet.body;
  for (auto open = text.find("<<"); open != std::string::npos; open = text.find("<<")) {
    const auto bar = text.find('|', open);
    const auto close = text.find(">>", bar);
    text.replace(open, close + 2 - open,
                 buggy ? text.substr(open + 2, bar - open - 2) : text.substr(bar + 1, close - bar - 1));
  }
  return snippet;
}

}  // namespace

void check_twins(const std::vector<Twins>& corpus) {
  for (const Twins& twins : corpus) {
    for (u64 seed = 0; seed < 4; ++seed) {
      CAPTURE(twins.name, seed);
      Rig rig{{.seed = seed}};
      const std::string finding = rig.finding(choose_twin(twins.snippet, true));
      for (const std::string& part : twins.says) { CHECK_THAT(finding, Catch::Matchers::ContainsSubstring(part)); }
      CHECK_THAT(rig.finding(choose_twin(twins.snippet, false)), Catch::Matchers::Equals(""));
    }
  }
}

}  // namespace ptxx::simulator::test
