add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE warpfold $<TARGET_NAME_IF_EXISTS:warpfold_problems>)

add_executable(first first.cpp)
target_link_libraries(first PRIVATE warpfold)

enable_language(C)
add_executable(first_c first.c)
target_link_libraries(first_c PRIVATE warpfold)
target_compile_options(first_c PRIVATE -Wall -Wextra -Wpedantic)
set_target_properties(first_c PROPERTIES C_STANDARD 23 C_EXTENSIONS OFF)

add_executable(conjugate_gradients conjugate_gradients.cpp)
target_link_libraries(conjugate_gradients PRIVATE warpfold)

if(MPI_FOUND)
  add_executable(conjugate_gradients_mpi conjugate_gradients_mpi.cpp)
  target_link_libraries(conjugate_gradients_mpi PRIVATE warpfold MPI::MPI_CXX)
endif()
