# ./make installs all of these on Debian and Ubuntu.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(CLI11 REQUIRED)

# Random123 comes without a CMake package.
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

if(RANVIER_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

if(RANVIER_DEVELOP)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
