add_executable(ranvier_benchmarks benchmarks.cpp)
target_link_libraries(ranvier_benchmarks PRIVATE ranvier::ranvier benchmark::benchmark)
