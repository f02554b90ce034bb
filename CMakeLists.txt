cmake_minimum_required(VERSION 3.25)
project(ranvier VERSION 0.3.0 LANGUAGES CXX)

option(RANVIER_CUDA "Build the GPU back end if the CUDA toolkit is found" ON)
option(RANVIER_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RANVIER_DEVELOP "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(RANVIER_PYTHON "Build the Python package, which needs nanobind" OFF)

include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(kernels)
add_subdirectory(host)
if(RANVIER_PYTHON)
  add_subdirectory(host/python)
endif()

# A wheel holds the Python package alone.
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/Install.cmake)
endif()

if(RANVIER_DEVELOP)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
