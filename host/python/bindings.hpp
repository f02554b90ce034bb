// The parts of the extension ranvier._core. It is private: the package in ranvier/ gives it its public face.
#pragma once

#include <nanobind/nanobind.h>

namespace ranvier::python {

namespace nb = nanobind;

void bindNetwork(nb::module_& module);
void bindSimulation(nb::module_& module);
void bindFiles(nb::module_& module);
void bindRecognisers(nb::module_& module);
void bindDrn(nb::module_& module);

}  // namespace ranvier::python
