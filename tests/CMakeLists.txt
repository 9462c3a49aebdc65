# One test program for each way in which a caller can be built. All run the same contract tests.
warpfold_find(GTest 1.12 google/googletest v1.18.0)
include(GoogleTest)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support INTERFACE warpfold warpfold_oracle GTest::gtest_main)

add_library(test_data STATIC support/test_data.cpp)
target_link_libraries(test_data PRIVATE test_support)

function(add_test_program name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_data test_support)
  set(options TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
              PROPERTIES TIMEOUT 600 ENVIRONMENT WARPFOLD_CACHE_DIR=${PROJECT_BINARY_DIR}/kernels)
  # These watch the whole GPU's free memory or multiprocessors.
  set(alone "crowded.*:*_their_scratch")
  gtest_discover_tests(test_${name} TEST_FILTER -${alone} ${options})
  gtest_discover_tests(test_${name} TEST_FILTER ${alone} ${options} RUN_SERIAL ON)
endfunction()

add_library(shared_tests OBJECT api/accuracy_test.cpp api/cases_test.cpp api/contract_test.cpp api/family_test.cpp
                                api/functions_test.cpp api/near_tie_test.cpp api/oracle_test.cpp
                                support/answering.cpp support/checking.cpp)
target_link_libraries(shared_tests PRIVATE test_support)

# Plain g++: the CPU back end, and kernels from NVRTC.
add_test_program(gxx $<TARGET_OBJECTS:shared_tests> support/calls.cpp support/function_calls.cpp
                 api/accumulator_test.cpp api/axes_test.cpp api/expression_test.cpp api/fusion_test.cpp
                 api/interface_test.cpp api/options_test.cpp api/spelling_test.cpp api/state_test.cpp
                 cpu/environment_test.cpp cpu/row_targets_test.cpp dispatch/c_test.cpp exact/accumulator_test.cpp
                 exact/bins_test.cpp exact/enclosure_test.cpp exact/half_test.cpp)
target_link_libraries(test_gxx PRIVATE hwy::hwy OpenMP::OpenMP_CXX)

add_test(NAME examples.tour COMMAND tour)
add_test(NAME examples.first COMMAND first)
add_test(NAME examples.first_c COMMAND first_c)
add_test(NAME examples.conjugate_gradients COMMAND conjugate_gradients)
add_test(NAME limits.too_large COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only
                                       -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/api/too_large.cpp)
set_tests_properties(limits.too_large PROPERTIES PASS_REGULAR_EXPRESSION "may keep 10 running sums at most")
set_tests_properties(examples.conjugate_gradients PROPERTIES FAIL_REGULAR_EXPRESSION "differ"
                     PASS_REGULAR_EXPRESSION "700  [0-9.]+e-1[0-9]")
set_tests_properties(examples.tour PROPERTIES PASS_REGULAR_EXPRESSION "= 70\n.*= -3\n.*-> 1\n.*-> -5\n.*= 8192\n.*= 466844 .*exact 1 ")
set_tests_properties(examples.first PROPERTIES PASS_REGULAR_EXPRESSION "^(1\n)+$")
set_tests_properties(examples.first_c PROPERTIES PASS_REGULAR_EXPRESSION "^1 3\nwarpfold::min: x is empty")

add_subdirectory(ranks)

if(NOT WARPFOLD_HAS_CUDA)
  return()
endif()

target_link_libraries(test_support INTERFACE CUDA::cudart_static)
target_sources(shared_tests PRIVATE gpu/shape_test.cpp)
target_sources(test_gxx PRIVATE dispatch/kernels_test.cpp gpu/kernel_cache_test.cpp gpu/rows_test.cpp
                                gpu/streams_test.cpp gpu/tallies_test.cpp)

add_test_program(nvcc $<TARGET_OBJECTS:shared_tests> support/calls.cu support/function_calls.cu api/expression_test.cu
                 api/accumulator_test.cu api/axes_test.cu api/spelling_test.cu gpu/kernels_test.cu gpu/streams_test.cu)
set_source_files_properties(api/expression_test.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)

# The least helpful caller: fast maths on both sides, the oldest standard, and the oldest architecture's PTX.
add_library(fast_math_calls OBJECT api/axes_test.cu support/calls.cu support/function_calls.cu)
target_link_libraries(fast_math_calls PRIVATE test_support)
target_compile_options(fast_math_calls PRIVATE --use_fast_math --default-stream=per-thread -Xcompiler=-ffast-math)
set_target_properties(fast_math_calls PROPERTIES CUDA_ARCHITECTURES 75-virtual CUDA_STANDARD 17)
add_test_program(fast_math $<TARGET_OBJECTS:shared_tests> $<TARGET_OBJECTS:fast_math_calls>)

add_library(turing_kernels OBJECT gpu/turing_kernels.cu)
target_link_libraries(turing_kernels PRIVATE warpfold)
target_compile_options(turing_kernels PRIVATE -Xptxas=--warning-as-error)
set_target_properties(turing_kernels PROPERTIES CUDA_ARCHITECTURES 75-real)

add_library(cxx17_headers OBJECT support/calls.cpp support/function_calls.cpp)
target_link_libraries(cxx17_headers PRIVATE test_support)
target_compile_options(cxx17_headers PRIVATE -Wpedantic -Wconversion -Werror)
set_target_properties(cxx17_headers PROPERTIES CXX_STANDARD 17)

add_test_program(problems gpu/problems_test.cpp)
target_link_libraries(test_problems PRIVATE warpfold_problems)
