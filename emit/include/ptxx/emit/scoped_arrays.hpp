// Arrays that take turns at one shared variable. A comment before the instruction that takes such an array's address
// gives its size, so that the simulator can check its bounds. A GPU has no use for it.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <string>

namespace ptxx::emit {

[[nodiscard]] std::string scoped_array_comment(u32 bytes);
/// The size in such a comment, or 0 for any other.
[[nodiscard]] u32 scoped_array_bytes(std::string_view comment);

}  // namespace ptxx::emit
