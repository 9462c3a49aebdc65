set(WARPFOLD_CCCL "" CACHE PATH "The folder of a newer CUB and Thrust than the toolkit's, for the peers")

warpfold_find(nlohmann_json 3.10 nlohmann/json v3.12.0)
find_package(MPI REQUIRED COMPONENTS CXX)
find_library(OPENBLAS_LIBRARY openblas REQUIRED)

add_executable(bench main.cpp harness.cpp operations.cpp cpu.cpp cpu_fused.cpp)
target_link_libraries(bench PRIVATE warpfold warpfold_oracle hwy::hwy OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json ${OPENBLAS_LIBRARY})

set_source_files_properties(cpu.cpp cpu_fused.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(bench_ranks ranks.cpp harness.cpp)
target_link_libraries(bench_ranks PRIVATE warpfold warpfold_oracle MPI::MPI_CXX OpenMP::OpenMP_CXX
                                          nlohmann_json::nlohmann_json ${OPENBLAS_LIBRARY})

add_executable(bench_first_call first_call.cpp)
target_link_libraries(bench_first_call PRIVATE warpfold)

if(WARPFOLD_HAS_CUDA)
  add_library(one_fused_call OBJECT EXCLUDE_FROM_ALL one_fused_call.cu)  # for the linter
  target_link_libraries(one_fused_call PRIVATE warpfold)
  add_custom_target(
    bench_compile
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_time.sh ${CMAKE_CUDA_COMPILER}
    VERBATIM)

  target_sources(bench PRIVATE gpu.cu gpu_accumulators.cu gpu_cublas.cpp gpu_fused.cu gpu_fused_peers.cu gpu_peers.cu
                               gpu_solutions.cu)
  target_compile_definitions(bench PRIVATE WARPFOLD_BENCH_GPU)
  target_include_directories(bench PRIVATE ${WARPFOLD_CCCL})
  target_link_libraries(bench PRIVATE warpfold_problems textbook_problems CUDA::cublas)
else()
  add_custom_target(bench_compile COMMAND echo "nvcc is missing, so its compile time is skipped")
endif()
