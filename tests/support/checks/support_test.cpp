#include "support/assembler.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"

#include <algorithm>

using namespace ptxx;

TEST_CASE("the error matcher looks at the kind, every part and the position") {
  const Error error{ErrorKind::data, "gather: index 9 is past 4 elements", 2};
  CHECK(is_error(ErrorKind::data, "index 9", "4 elements").at(2).match(error));
  CHECK_FALSE(is_error(ErrorKind::length, "index 9").match(error));
  CHECK_FALSE(is_error(ErrorKind::data, "index 9", "5 elements").match(error));
  CHECK_FALSE(is_error(ErrorKind::data).at(3).match(error));
}

TEST_CASE("random vectors follow their seed and reach both of their bounds") {
  CHECK(random_vector<u8>(13, 1) == random_vector<u8>(13, 1));
  CHECK(random_vector<f32>(13, 1) != random_vector<f32>(13, 2));
  const auto values = random_vector<i8>(1000, 1, -3, 4);
  CHECK(*std::min_element(values.begin(), values.end()) == -3);
  CHECK(*std::max_element(values.begin(), values.end()) == 4);
}

TEST_CASE("the assembler judges a module by its own target") {
  const auto module_for = [](const std::string& target) {
    return ".version 7.8\n.target " + target +
           "\n.address_size 64\n.entry k() { .reg .b32 %r; redux.sync.add.u32 %r, %r, -1; }\n";
  };
  check_assembles(module_for("sm_80"));
  CHECK(assembler_errors(module_for("sm_75")).find("redux") != std::string::npos);
}
