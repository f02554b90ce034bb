#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <omp.h>
#include <pthread.h>

#include <cstdio>
#include <cstring>

#include "cli/command_line.hpp"
#include "io/input_stream.hpp"
#include "python/bindings.hpp"
#include "python/watch.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier::python {
namespace {

// A message may quote bytes of a file that are no UTF-8.
nb::object textOf(const char* message) {
  return nb::steal(PyUnicode_DecodeUTF8(message, static_cast<Py_ssize_t>(std::strlen(message)), "replace"));
}

void raiseAs(const char* type, const std::exception& error) {
  PyErr_SetObject(nb::module_::import_("ranvier.errors").attr(type).ptr(), textOf(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raiseAs("InputError", error);
  } catch (const MemoryError& error) {
    raiseAs("MemoryLimitError", error);
  } catch (const StateError& error) {
    raiseAs("StateError", error);
  } catch (const SimulationError& error) {
    raiseAs("SimulationError", error);
  } catch (const Error& error) {
    raiseAs("Error", error);
  } catch (const std::filesystem::filesystem_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), textOf(error.what())).ptr());
  }
}

// The readers that call this have released the interpreter's lock.
TextPieces readWithArrow(const std::filesystem::path& file) {
  const nb::gil_scoped_acquire lock;
  const auto release = [](nb::object* object) {
    const nb::gil_scoped_acquire own;
    delete object;
  };
  const std::shared_ptr<nb::object> pieces(
      new nb::object(nb::module_::import_("ranvier._columnar").attr("CsvPieces")(file)), release);
  return [pieces, file] {
    const nb::gil_scoped_acquire own;
    const nb::object piece = pieces->attr("read")();
    if (nb::isinstance<nb::str>(piece)) throw InputError(file.string(), 0, nb::cast<std::string>(piece));
    const auto bytes = nb::borrow<nb::bytes>(piece);
    return std::string(bytes.c_str(), bytes.size());
  };
}

// Lets Ctrl-C end the reading of a large file.
void raiseSignals() {
  thread_local std::chrono::steady_clock::time_point next;
  if (std::chrono::steady_clock::now() < next) return;
  const nb::gil_scoped_acquire lock;
  next = std::chrono::steady_clock::now() + Watch::kInterval;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

int runCommand(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> argv{"ranvier"};
  for (const nb::bytes& argument : arguments) argv.push_back(argument.c_str());
  const nb::gil_scoped_release unlocked;
  const int status = cli::runCommandLine(static_cast<int>(argv.size()), argv.data());
  std::fflush(stdout);
  return status;
}

// A child of `multiprocessing` would wait for ever for the OpenMP threads of its parent.
void endThreadsBeforeFork() {
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

void bindAll(nb::module_& module) {
  nb::set_leak_warnings(false);  // a notebook ends with its simulations alive
  nb::register_exception_translator(translate);
  setReadingHooks({readWithArrow, raiseSignals});
  endThreadsBeforeFork();
  module.def("version", version);
  module.def("run_command", runCommand);
  bindNetwork(module);
  bindSimulation(module);
  bindFiles(module);
  bindRecognisers(module);
  bindDrn(module);
}

}  // namespace
}  // namespace ranvier::python

NB_MODULE(_core, module) { ranvier::python::bindAll(module); }
