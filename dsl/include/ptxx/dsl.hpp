// The kernel language.
#pragma once

#include <ptxx/dsl/control/branch.hpp>
#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/intrinsics/atomics.hpp>
#include <ptxx/dsl/intrinsics/diagnostics.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/dsl/intrinsics/numeric.hpp>
#include <ptxx/dsl/intrinsics/ordering.hpp>
#include <ptxx/dsl/intrinsics/warp.hpp>
#include <ptxx/dsl/kernel.hpp>
#include <ptxx/dsl/location.hpp>
#include <ptxx/dsl/memory/pointer.hpp>
#include <ptxx/dsl/memory/pointer_var.hpp>
#include <ptxx/dsl/memory/shared.hpp>
#include <ptxx/dsl/memory/storage.hpp>
#include <ptxx/dsl/memory/vector_access.hpp>
#include <ptxx/dsl/types/hasher.hpp>
#include <ptxx/dsl/types/layout.hpp>
#include <ptxx/dsl/types/scalar.hpp>
#include <ptxx/dsl/values/logic.hpp>
#include <ptxx/dsl/values/operators.hpp>
#include <ptxx/dsl/values/value.hpp>
#include <ptxx/dsl/values/var.hpp>
#include <ptxx/emit/error.hpp>
