add_library(ranvier_kernels STATIC
  common/backend.cpp
  common/synapse_layout.cpp
  reference/pathway.cpp
  reference/reference.cpp
  cpu/bit_rows.cpp
  cpu/cpu.cpp
  cpu/host_array.cpp
  cpu/neurons.cpp
  cpu/pathway.cpp
  cpu/plastic.cpp
  cpu/poisson_drive.cpp
  cpu/random_lanes.cpp
  cpu/shard.cpp
  cpu/synapse_builder.cpp
  cpu/synapses.cpp)
target_include_directories(ranvier_kernels PUBLIC .)
target_include_directories(ranvier_kernels SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(ranvier_kernels PRIVATE OpenMP::OpenMP_CXX)

if(RANVIER_HAS_CUDA)
  target_sources(ranvier_kernels PRIVATE
    cuda/dynamic_store.cu
    cuda/gpu.cu
    cuda/spike_log.cu
    cuda/step_kernel.cu
    cuda/wiring.cu)
  target_link_libraries(ranvier_kernels PRIVATE CUDA::cudart)
else()
  target_sources(ranvier_kernels PRIVATE cuda/without_cuda.cpp)
endif()
