// The compiled half of the Python package. python/harrow/_native.pyi lists what it exports.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "harrow/client.h"
#include "native/string_caster.h"

namespace harrow::python {

namespace nb = nanobind;

void AddResult(nb::module_& module);
void AddOptions(nb::module_& module);

}  // namespace harrow::python
