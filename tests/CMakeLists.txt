file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(fuzz/fuzzer|package/three_jobs)\\.cpp$")
set(stored_files ${CMAKE_CURRENT_SOURCE_DIR}/formats)
add_subdirectory(fuzz)

add_executable(ranvier_tests ${sources})
target_include_directories(ranvier_tests PRIVATE .)
target_link_libraries(ranvier_tests PRIVATE ranvier_internals GTest::gmock_main)
set_source_files_properties(support/scratch.cpp PROPERTIES COMPILE_DEFINITIONS
  "RANVIER_COMMAND=\"$<TARGET_FILE:ranvier_command>\";RANVIER_STORED_FILES=\"${stored_files}\"")
add_dependencies(ranvier_tests ranvier_command)
# The tests' own code needs no speed, and compiles much faster without.
target_compile_options(ranvier_tests PRIVATE -O1)

include(GoogleTest)
gtest_discover_tests(ranvier_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES
  TEST_FILTER -Long*)

add_test(NAME Example.Conditioning COMMAND example_conditioning)
set_tests_properties(Example.Conditioning PROPERTIES PASS_REGULAR_EXPRESSION "A, B +10 +2.6.*B +11 +2.9, 3.0 +0.7, 0.8")
add_test(NAME Example.Sequences COMMAND example_sequences)
add_test(NAME Example.Network
  COMMAND ranvier_command run ${PROJECT_SOURCE_DIR}/examples/network.toml --out example-results --force)
