// Runs a short kernel and gives what it stored.
#pragma once

#include <ptxx/dsl.hpp>

#include "support/device.hpp"

#include <catch2/catch_test_macros.hpp>

namespace ptxx::inline testing {

/// The stream that the language's tests share.
inline Stream& test_stream() {
  static Stream stream{test_device()};
  return stream;
}

/// What `body(Global<T>)` leaves of `data`.
template <class T, class Body>
std::vector<T> after(const std::vector<T>& data, const Body& body, u32 threads = 1, u32 blocks = 1) {
  const Buffer<T> buffer = test_stream().upload(data);
  const AnyKernel traced{"test", {.block = threads}, [&] { body(Global<T>{pointer_parameter(layout_of<T>())}); }};
  test_stream().launch(traced, {.grid = blocks}, buffer);
  return test_stream().download(buffer);
}

/// What `body(Global<T>)` stores in `count` zeros.
template <class T, class Body>
std::vector<T> results(std::size_t count, const Body& body, u32 threads = 1, u32 blocks = 1) {
  return after(std::vector<T>(count), body, threads, blocks);
}

/// The PTX of a body without parameters.
template <class Body>
std::string ptx_of(const Body& body, Target target = sm_90) {
  return trace_ptx("test", {.block = 64, .line_info = false}, target, body);
}

/// How often `part` occurs in `text`.
inline int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size()) { ++count; }
  return count;
}

}  // namespace ptxx::inline testing
