# Writes a source file that holds the text of every model in bench/models, so that `ranvier bench` needs no files.
function(ranvier_embed_workloads output)
  file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/models/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})
  set(entries "")
  foreach(model IN LISTS models)
    cmake_path(GET model STEM name)
    file(READ ${model} text)
    string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "run/workload_texts.hpp"
std::span<const ranvier::WorkloadText> ranvier::workloadTexts() {
  static constexpr WorkloadText kAll[] = {@entries@};
  return kAll;
}
]])
endfunction()
