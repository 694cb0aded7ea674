// Matrix multiplication on the tensor cores.
#pragma once

#include <ptxx/dsl/tensor/formats.hpp>
#include <ptxx/dsl/tensor/fragment.hpp>
#include <ptxx/dsl/tensor/matrices.hpp>
#include <ptxx/dsl/tensor/mma.hpp>
#include <ptxx/dsl/tensor/wgmma.hpp>
