# Without RANVIER_FUZZ this is never built, but clang-tidy still learns how it would be.
add_executable(ranvier_fuzzer EXCLUDE_FROM_ALL fuzzer.cpp targets.cpp ../support/scratch.cpp)
target_include_directories(ranvier_fuzzer PRIVATE ..)
target_link_libraries(ranvier_fuzzer PRIVATE ranvier_internals)
target_compile_definitions(ranvier_fuzzer PRIVATE RANVIER_COMMAND="" RANVIER_STORED_FILES="${stored_files}")
if(RANVIER_FUZZ)
  target_compile_options(ranvier PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(ranvier_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
