// Data errors and comments.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx {

/// Records a data error and carries on. The next wait on the stream throws the one with the lowest position.
void data_error(std::string_view message, const Value<u64>& position, Location where = Location::current());

/// Writes a comment into the PTX.
void comment(std::string_view text, Location where = Location::current());

}  // namespace ptxx
