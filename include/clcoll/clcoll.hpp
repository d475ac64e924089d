#pragma once
// All of clcoll.

#include <clcoll/array.hpp>
#include <clcoll/block.hpp>
#include <clcoll/complex.hpp>
#include <clcoll/context.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/filtered_array.hpp>
#include <clcoll/function.hpp>
#include <clcoll/math.hpp>
#include <clcoll/operators.hpp>
#include <clcoll/reductions.hpp>
#include <clcoll/scalar.hpp>
#include <clcoll/sources.hpp>
#include <clcoll/struct.hpp>
#include <clcoll/view.hpp>
