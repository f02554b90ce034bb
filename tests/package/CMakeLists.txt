# A project of its own, which knows ranvier only as an installed package. .ci/package builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(embedding LANGUAGES CXX)

find_package(ranvier 0.2 REQUIRED)
add_executable(three_jobs three_jobs.cpp)
target_link_libraries(three_jobs PRIVATE ranvier::ranvier)
