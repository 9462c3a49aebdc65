# Finds what the library needs. Sets WARPFOLD_HAS_CUDA.
include(FetchContent)

# The system's copy of a package, or else a pinned release.
macro(warpfold_find name version repository tag)
  find_package(${name} ${version} CONFIG QUIET)
  if(NOT ${name}_FOUND)
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

find_package(OpenMP REQUIRED COMPONENTS CXX)

foreach(part TESTS EXAMPLES CONTRIB INSTALL)
  set(HWY_ENABLE_${part} OFF CACHE BOOL "")
endforeach()
warpfold_find(hwy 1.0.3 google/highway 1.4.0)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()

set(WARPFOLD_HAS_CUDA OFF)
if(WARPFOLD_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
  set(WARPFOLD_HAS_CUDA ${CUDAToolkit_FOUND})
endif()
if(NOT WARPFOLD_HAS_CUDA)
  message(STATUS "warpfold: building the CPU back end alone (the GPU back end needs CUDA 12.8 or later)")
endif()

# Only the programs beside the library use these, and do without what is missing.
if(WARPFOLD_EXAMPLES OR WARPFOLD_TESTS OR WARPFOLD_BENCH)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../lib64)
endif()

# The library itself has no .cu file. Only the programs beside it need nvcc.
if(WARPFOLD_HAS_CUDA AND (WARPFOLD_EXAMPLES OR WARPFOLD_TESTS OR WARPFOLD_BENCH))
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
  endif()
  set(CMAKE_CUDA_STANDARD 20)  # the newest that CUDA 13.0 has
  enable_language(CUDA)
endif()
