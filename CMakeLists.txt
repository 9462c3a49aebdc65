# The library and, when this is the top project, its packages, examples, problems, tests and benchmark.
cmake_minimum_required(VERSION 4.4)
project(warpfold VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "warpfold needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

# The sources are C++23. The public headers, and the sources that tools/single_file.py pastes, must pass as C++17 too,
# which is nvcc's default.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(WARPFOLD_CUDA "Build the GPU back end, if there is a CUDA toolkit" ON)
option(WARPFOLD_EXAMPLES "Build the examples and the problems" ${PROJECT_IS_TOP_LEVEL})
option(WARPFOLD_INSTALL "Build the shared library, and its rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
option(WARPFOLD_PYTHON "Build the Python module" OFF)
option(WARPFOLD_TESTS "Build the tests" OFF)
option(WARPFOLD_BENCH "Build the benchmark" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")
endif()

include(cmake/dependencies.cmake)

add_library(warpfold STATIC
  src/call/arrangement.cpp
  src/call/checks.cpp
  src/call/description.cpp
  src/call/enqueue_shaped.cpp
  src/call/overlap.cpp
  src/call/pass.cpp
  src/call/run.cpp
  src/call/run_on_stream.cpp
  src/call/run_shaped.cpp
  src/call/shapes.cpp
  src/cpu/copies.cpp
  src/cpu/endings.cpp
  src/cpu/expression.cpp
  src/cpu/folds.cpp
  src/cpu/functions.cpp
  src/cpu/program.cpp
  src/cpu/program_tally.cpp
  src/cpu/reduction.cpp
  src/cpu/row_folds.cpp
  src/cpu/row_norm.cpp
  src/cpu/row_norm_loops.cpp
  src/cpu/row_program.cpp
  src/cpu/row_reduction.cpp
  src/cpu/threads.cpp
  src/dispatch/c_accumulator.cpp
  src/dispatch/c_arguments.cpp
  src/dispatch/c_interface.cpp
  src/dispatch/conversion.cpp
  src/dispatch/formula.cpp
  src/dispatch/invocation.cpp
  src/dispatch/invocation_with_axes.cpp
  src/dispatch/layout.cpp
  src/dispatch/operation.cpp
  src/dispatch/recipe.cpp
  src/tally/accumulator.cpp
  src/tally/across.cpp
  src/tally/bytes.cpp
  src/tally/cells.cpp
  src/tally/ending.cpp
  src/tally/message.cpp
  src/tally/words.cpp)
add_library(warpfold::warpfold ALIAS warpfold)
target_include_directories(warpfold PUBLIC include PRIVATE src)
target_compile_features(warpfold PUBLIC cxx_std_17)
target_compile_definitions(warpfold PRIVATE WARPFOLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpfold PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
# Exactness rests on these. They come after a parent project's flags, and so override them.
target_compile_options(warpfold PRIVATE -fno-fast-math -ffp-contract=off -frounding-math -fno-lto)
set_source_files_properties(src/cpu/copies.cpp src/cpu/folds.cpp PROPERTIES COMPILE_OPTIONS "-O3;-Wno-psabi")
set_source_files_properties(src/cpu/row_folds.cpp PROPERTIES COMPILE_OPTIONS "-O3;-Wno-psabi;-fno-trapping-math")
# Under AddressSanitizer, tracking the scopes of these loops' inlined temporaries takes four times as long to compile.
set_property(SOURCE src/cpu/folds.cpp src/cpu/row_folds.cpp APPEND PROPERTY COMPILE_OPTIONS
             -fno-sanitize-address-use-after-scope)
# Element functions always round to nearest, with traps masked. Told so, the compiler turns their choices into vectors.
set_source_files_properties(src/cpu/functions.cpp src/cpu/row_norm_loops.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-Wno-psabi;-fno-rounding-math;-fno-trapping-math;-fno-math-errno")
set_target_properties(warpfold PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)

if(WARPFOLD_HAS_CUDA)
  file(GLOB device_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
       include/warpfold/exact/*.hpp include/warpfold/ops/*.hpp include/warpfold/gpu/*.hpp)
  list(PREPEND device_headers warpfold/base.hpp warpfold/ptx.hpp)
  list(TRANSFORM device_headers PREPEND ${PROJECT_SOURCE_DIR}/include/ OUTPUT_VARIABLE device_header_paths)
  add_custom_command(
    OUTPUT device_headers.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/include "-DHEADERS=${device_headers}"
            -DOUTPUT=device_headers.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
    DEPENDS ${device_header_paths} cmake/embed_headers.cmake
    VERBATIM)

  target_sources(warpfold PRIVATE
    src/gpu/context.cpp
    src/gpu/device.cpp
    src/gpu/kernel_cache.cpp
    src/gpu/launch.cpp
    src/gpu/loaded_kernel.cpp
    src/gpu/nvrtc.cpp
    src/gpu/row_call.cpp
    src/gpu/row_launch.cpp
    src/gpu/runtime.cpp
    src/gpu/scratch_pool.cpp
    src/gpu/tallies.cpp
    src/gpu/temporary.cpp
    src/gpu/waiter.cpp
    device_headers.cpp)
  target_compile_definitions(warpfold PRIVATE WARPFOLD_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(warpfold PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(warpfold PRIVATE src/gpu/absent.cpp)
endif()

if(WARPFOLD_INSTALL)
  include(cmake/install.cmake)
endif()
if(WARPFOLD_PYTHON)
  add_subdirectory(python)
endif()
if(WARPFOLD_EXAMPLES OR WARPFOLD_TESTS OR WARPFOLD_BENCH)
  add_subdirectory(problems)
endif()
if(WARPFOLD_EXAMPLES OR WARPFOLD_TESTS)
  add_subdirectory(examples)
endif()
if(WARPFOLD_TESTS OR WARPFOLD_BENCH)
  add_subdirectory(tests/support)
endif()
if(WARPFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WARPFOLD_BENCH)
  add_subdirectory(bench)
endif()
