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

# Clang cannot switch instruction sets within these files, so its builds, which are for checking, need AVX2 throughout
# and use it for evolution in place of AVX-512.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(cpu/evolve/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mfma")
  set_source_files_properties(cpu/evolve/avx512.cpp PROPERTIES HEADER_FILE_ONLY ON)
  set_source_files_properties(cpu/evolve/passes.cpp PROPERTIES COMPILE_DEFINITIONS carryOutWithAvx512=carryOutWithAvx2)
  target_compile_options(ranvier_kernels PRIVATE -Wno-pass-failed)
endif()
