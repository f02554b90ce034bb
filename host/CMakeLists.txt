include(../cmake/EmbedWorkloads.cmake)
ranvier_embed_workloads(${CMAKE_CURRENT_BINARY_DIR}/workload_texts.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cpp ranks/*.cpp checkpoint/*.cpp network/*.cpp simulation/*.cpp io/*.cpp
  model_file/*.cpp run/*.cpp import/*.cpp transducer/*.cpp evolve/*.cpp drn/*.cpp)
if(RANVIER_HAS_MPI)
  list(FILTER sources EXCLUDE REGEX "/ranks/without_mpi\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/ranks/mpi\\.cpp$")
endif()
if(NOT RANVIER_HAS_HDF5)
  list(FILTER sources EXCLUDE REGEX "/(io/hdf5|io/sonata_spikes|import/sonata/[a-z_]+)\\.cpp$")
endif()
add_library(ranvier STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/workload_texts.cpp)
add_library(ranvier::ranvier ALIAS ranvier)
target_compile_features(ranvier PUBLIC cxx_std_20)
target_include_directories(ranvier PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(ranvier PRIVATE
  ranvier_kernels fmt::fmt tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json FastFloat::fast_float
  ZLIB::ZLIB LibArchive::LibArchive)
if(RANVIER_HAS_HDF5)
  target_link_libraries(ranvier PRIVATE ${HDF5_LIBRARY})
  set_source_files_properties(io/hdf5.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${HDF5_INCLUDE_DIR}")
  set_source_files_properties(io/without_sonata.cpp import/formats.cpp PROPERTIES COMPILE_DEFINITIONS RANVIER_HAS_HDF5)
endif()
if(RANVIER_HAS_MPI)
  # Its flags go to the one file that needs them, so that the others compile alike with and without.
  target_link_libraries(ranvier PRIVATE ${MPI_CXX_LIBRARIES})
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
  set_source_files_properties(ranks/mpi.cpp PROPERTIES
    COMPILE_OPTIONS "${mpi_includes}" COMPILE_DEFINITIONS "${MPI_CXX_COMPILE_DEFINITIONS}")
endif()
set_source_files_properties(base/digest.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${XXHASH_INCLUDE_DIR}")
set_source_files_properties(simulation/simulation.cpp PROPERTIES COMPILE_DEFINITIONS RANVIER_VERSION="${PROJECT_VERSION}")

# For tests and benchmarks, which reach below the public API.
add_library(ranvier_internals INTERFACE)
target_include_directories(ranvier_internals INTERFACE .)
target_link_libraries(ranvier_internals INTERFACE ranvier ranvier_kernels fmt::fmt nlohmann_json::nlohmann_json)
if(RANVIER_HAS_HDF5)
  target_compile_definitions(ranvier_internals INTERFACE RANVIER_HAS_HDF5)
endif()

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(ranvier_cli STATIC ${sources})
target_include_directories(ranvier_cli PUBLIC .)
target_link_libraries(ranvier_cli PRIVATE ranvier fmt::fmt CLI11::CLI11)

add_executable(ranvier_command cli/main.cpp)
set_target_properties(ranvier_command PROPERTIES OUTPUT_NAME ranvier)
target_link_libraries(ranvier_command PRIVATE ranvier_cli)
