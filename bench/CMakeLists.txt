file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ranvier_benchmarks ${sources})
target_link_libraries(ranvier_benchmarks PRIVATE ranvier_internals benchmark::benchmark)
