include(../cmake/EmbedWorkloads.cmake)
ranvier_embed_workloads(${CMAKE_CURRENT_BINARY_DIR}/workload_texts.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS network/*.cpp simulation/*.cpp evolve/*.cpp transducer/*.cpp drn/*.cpp io/*.cpp)
add_library(ranvier STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/workload_texts.cpp)
add_library(ranvier::ranvier ALIAS ranvier)
target_compile_features(ranvier PUBLIC cxx_std_20)
target_include_directories(ranvier PUBLIC include PRIVATE .)
target_link_libraries(ranvier PRIVATE
  ranvier_kernels fmt::fmt tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json FastFloat::fast_float)
set_source_files_properties(simulation/simulation.cpp PROPERTIES COMPILE_DEFINITIONS RANVIER_VERSION="${PROJECT_VERSION}")

# For tests and benchmarks, which reach below the public API.
add_library(ranvier_internals INTERFACE)
target_include_directories(ranvier_internals INTERFACE .)
target_link_libraries(ranvier_internals INTERFACE ranvier ranvier_kernels fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ranvier_command ${sources})
set_target_properties(ranvier_command PROPERTIES OUTPUT_NAME ranvier)
target_include_directories(ranvier_command PRIVATE .)
target_link_libraries(ranvier_command PRIVATE ranvier fmt::fmt CLI11::CLI11)
