// Short ways to get PTX into a test.
#pragma once

#include <ptxx/emit.hpp>

#include <catch2/catch_test_macros.hpp>

#include <fstream>
#include <sstream>

namespace ptxx::emit {

inline std::string read_fixture(const std::string& name) {
  const std::ifstream file{PTXX_FIXTURES "/" + name};
  REQUIRE(file.is_open());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// A module whose second line starts with `statements`.
inline std::string in_module(const std::string& statements) {
  return ".version 8.0 .target sm_90 .address_size 64\n" + statements;
}

/// A kernel with a few registers, whose body starts on the second line.
inline std::string in_kernel(const std::string& body) {
  return ".version 8.0 .target sm_90 .global .b8 g[8]; .entry k() { .reg .pred p, q; .reg .b32 r, %r<4>; .reg .b64 "
         "d;\n" +
         body + "}";
}

/// The statements of the first function as they print, with a space between them.
inline std::string body_of(const Module& module) {
  const Function& function = module.functions.at(0);
  std::string text;
  for (const Instruction& instruction : function.body) text += (text.empty() ? "" : " ") + print(instruction, function);
  return text;
}

template <class Named>
const Named& find_named(const std::vector<Named>& all, std::string_view name) {
  for (const Named& one : all) {
    if (one.name == name) return one;
  }
  throw std::out_of_range("nothing is called " + std::string{name});
}

/// A text, and what it should give.
struct Example {
  std::string given;
  std::string expected;
};

}  // namespace ptxx::emit
