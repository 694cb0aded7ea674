// What a launch needs to know of PTX text.
#pragma once

#include <ptxx/emit/module.hpp>

namespace ptxx::emit {

/// Like `parse`, but many times as fast: it passes over what is between each function's braces, and leaves it out.
[[nodiscard]] Module parse_outline(std::string_view text);

}  // namespace ptxx::emit
