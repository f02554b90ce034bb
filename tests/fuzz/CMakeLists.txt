# It links only with the sanitize preset, but clang-tidy still learns how it is compiled.
add_executable(ranvier_fuzzer EXCLUDE_FROM_ALL fuzzer.cpp targets.cpp ../support/scratch.cpp)
target_include_directories(ranvier_fuzzer PRIVATE ..)
target_link_libraries(ranvier_fuzzer PRIVATE ranvier_internals)
target_compile_definitions(ranvier_fuzzer PRIVATE RANVIER_COMMAND="" RANVIER_STORED_FILES="${stored_files}")
if(RANVIER_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(ranvier PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(ranvier_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
