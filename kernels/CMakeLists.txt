file(GLOB_RECURSE sources CONFIGURE_DEPENDS common/*.cpp reference/*.cpp cpu/*.cpp)
add_library(ranvier_kernels STATIC ${sources})
target_include_directories(ranvier_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/.>)
target_include_directories(ranvier_kernels SYSTEM PUBLIC $<BUILD_INTERFACE:${RANDOM123_INCLUDE_DIR}>)
target_link_libraries(ranvier_kernels PRIVATE OpenMP::OpenMP_CXX)

if(RANVIER_HAS_CUDA)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS cuda/*.cu)
  target_link_libraries(ranvier_kernels PRIVATE CUDA::cudart)
  set_source_files_properties(cuda/step_kernel.cu PROPERTIES COMPILE_OPTIONS -Xptxas=-warn-spills)
else()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS cuda/without_cuda.cpp)
endif()
target_sources(ranvier_kernels PRIVATE ${sources})

# Instrumented, this takes minutes to compile. avx2.cpp beside it checks the same code.
if(RANVIER_SANITIZE)
  set_source_files_properties(cpu/evolve/avx512.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
