// PTX as data: types, targets, instructions and modules, with a printer and a parser.
#pragma once

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/module.hpp>
#include <ptxx/emit/scalars.hpp>
#include <ptxx/emit/source.hpp>
#include <ptxx/emit/target.hpp>
#include <ptxx/emit/text.hpp>
