// Gathering from a source that is far larger than the cache, one part of it at a time.
#pragma once

#include "permute/indices.hpp"

namespace ptxx::algorithms {

// Adds the grouping kernel if it may repay and its memory is to be had. Returns the word that says whether it ran.
std::optional<Span<u32>> plan_grouped_gather(Plan& plan, const View& source, const View& indices, const View& out,
                                             BadIndexError error);

}  // namespace ptxx::algorithms
