find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(ranvier_python NB_SUPPRESS_WARNINGS NB_DOMAIN ranvier ${sources})
set_target_properties(nanobind-static PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(ranvier_python PRIVATE ranvier_cli ranvier_internals tomlplusplus::tomlplusplus OpenMP::OpenMP_CXX)
# Other extensions in the process may have their own versions of the same libraries.
target_link_options(ranvier_python PRIVATE LINKER:--exclude-libs,ALL)

# With PYTHONPATH=build/release/python, the build can be imported where it is.
set(package ${PROJECT_BINARY_DIR}/python/ranvier)
set_target_properties(ranvier_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ranvier/*)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS ranvier_python LIBRARY DESTINATION ranvier)
  if(RANVIER_HAS_CUDA) # so that the wheel imports where there is no toolkit
    file(REAL_PATH ${CUDA_cudart_LIBRARY} runtime)
    install(FILES ${runtime} DESTINATION ranvier/lib RENAME libcudart.so.${CUDAToolkit_VERSION_MAJOR})
    set_target_properties(ranvier_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  endif()
endif()
