// Several modules as one file.
#pragma once

#include <string>
#include <vector>

namespace ptxx::cli {

/// One module with everything in these, which have one target and no `.loc` lines. A name that an earlier module has
/// taken gets a number.
[[nodiscard]] std::string join_modules(const std::vector<std::string>& texts);

}  // namespace ptxx::cli
