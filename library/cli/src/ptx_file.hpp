// Reading the file that `inspect` is given.
#pragma once

#include <string>

namespace ptxx::cli {

/// The text of a file, or of standard input for "-". Throws for the kinds of file that are mistaken for PTX.
[[nodiscard]] std::string read_ptx(const std::string& path);

}  // namespace ptxx::cli
