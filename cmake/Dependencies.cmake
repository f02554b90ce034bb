# ./quickstart installs all of these on Debian and Ubuntu.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive REQUIRED)

# CMake's own search for HDF5 needs a C compiler, and may pick a build for MPI.
option(RANVIER_HDF5 "Read and write SONATA if HDF5 is found" ON)
find_path(HDF5_INCLUDE_DIR hdf5.h HINTS ENV HDF5_ROOT PATH_SUFFIXES hdf5/serial include)
find_library(HDF5_LIBRARY NAMES hdf5_serial hdf5 NAMES_PER_DIR HINTS ENV HDF5_ROOT PATH_SUFFIXES lib)
if(RANVIER_HDF5 AND HDF5_INCLUDE_DIR AND HDF5_LIBRARY)
  set(RANVIER_HAS_HDF5 ON)
else()
  message(STATUS "ranvier: building without HDF5, and so without SONATA")
endif()

option(RANVIER_MPI "Share jobs among processes if MPI is found" ON)
if(RANVIER_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(RANVIER_MPI AND MPI_CXX_FOUND)
  set(RANVIER_HAS_MPI ON)
else()
  message(STATUS "ranvier: building without MPI")
endif()

# These two come without a CMake package.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

if(RANVIER_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

if(RANVIER_DEVELOP)
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
endif()
