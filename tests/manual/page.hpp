// What the examples of a page of the manual can use.
#pragma once

#include <ptxx/ptxx.hpp>

#include <iostream>

using namespace ptxx;

using Page = void (*)(const Device& device, Stream& stream);

bool add_page(std::string_view name, Page page);

/// Fails the page unless `condition` holds.
void expect(bool condition, Location where = Location::current());

/// Waits, and fails the page unless the memory has these elements.
template <class T>
void expect(const Stream& stream, const Span<T>& memory, const std::vector<std::remove_const_t<T>>& elements,
            Location where = Location::current()) {
  expect(stream.download(memory) == elements, where);
}

/// The latest fenced block that is not C++.
inline std::string_view shown;

/// Fails the page unless each line of `shown` is in `text`, in order. Spacing is ignored, and `...` stands for
/// anything.
void expect_shown(std::string_view text, Location where = Location::current());
