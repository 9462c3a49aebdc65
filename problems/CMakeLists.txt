# Some solutions as libraries, for the tour, the tests and the benchmark. `make problems` and `make check` need none of it.
if(NOT WARPFOLD_HAS_CUDA)
  return()
endif()

add_library(warpfold_problems STATIC linked/entry_points.cu)
foreach(name dot dot_int dot_partials min subtract)
  target_sources(warpfold_problems PRIVATE ${name}.cu)
  set_source_files_properties(${name}.cu PROPERTIES COMPILE_DEFINITIONS solve=solve_${name})
endforeach()
target_include_directories(warpfold_problems PUBLIC linked)
target_compile_definitions(warpfold_problems PUBLIC WARPFOLD_HAS_PROBLEMS)
target_link_libraries(warpfold_problems PUBLIC warpfold)

add_library(textbook_problems STATIC EXCLUDE_FROM_ALL)
foreach(name dot min subtract)
  target_sources(textbook_problems PRIVATE textbook/${name}.cu)
  set_source_files_properties(textbook/${name}.cu PROPERTIES
                              COMPILE_DEFINITIONS "solve=textbook_${name};vector_sub=textbook_vector_sub")
endforeach()

# For the linter.
file(GLOB solutions CONFIGURE_DEPENDS *.cu textbook/*.cu)
add_library(all_problems OBJECT EXCLUDE_FROM_ALL ${solutions} ../judge/harness.cu)
set_source_files_properties(../judge/harness.cu PROPERTIES COMPILE_DEFINITIONS
                            "WARPFOLD_SOLUTION=<${CMAKE_CURRENT_SOURCE_DIR}/textbook/dot.cu>;WARPFOLD_SOLVE")
target_link_libraries(all_problems PRIVATE warpfold)
