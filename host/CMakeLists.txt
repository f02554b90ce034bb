include(../cmake/EmbedWorkloads.cmake)
ranvier_embed_workloads(${CMAKE_CURRENT_BINARY_DIR}/workload_texts.cpp)

add_library(ranvier STATIC
  network/blueprint.cpp
  network/directory.cpp
  network/pairs.cpp
  network/pathways.cpp
  network/place.cpp
  network/plastic.cpp
  network/populations.cpp
  network/projections.cpp
  network/recording.cpp
  network/stimuli.cpp
  network/values.cpp
  network/weight_scales.cpp
  simulation/engine.cpp
  simulation/input_scheduler.cpp
  simulation/machine.cpp
  simulation/simulation.cpp
  io/csv.cpp
  io/edge_list.cpp
  io/import.cpp
  io/model_file.cpp
  io/model_tables.cpp
  io/result_folder.cpp
  io/run_to_folder.cpp
  io/summary.cpp
  io/table.cpp
  io/toml_section.cpp
  io/workloads.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/workload_texts.cpp)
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

add_executable(ranvier_command cli/bench_command.cpp cli/commands.cpp cli/import_command.cpp cli/main.cpp cli/run_command.cpp)
set_target_properties(ranvier_command PROPERTIES OUTPUT_NAME ranvier)
target_include_directories(ranvier_command PRIVATE .)
target_link_libraries(ranvier_command PRIVATE ranvier fmt::fmt CLI11::CLI11)
