# warpfold._core, with the library inside it. pyproject.toml lists the packages that it is built with.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# DLPack's makers publish its header in this package. Distributions have one from before the exchange table.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('tvm_ffi').origin)"
                OUTPUT_VARIABLE tvm_ffi OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(REPLACE_FILENAME tvm_ffi include OUTPUT_VARIABLE dlpack_headers)

nanobind_add_module(_core NOMINSIZE NB_DOMAIN warpfold NB_SUPPRESS_WARNINGS
                    core/accumulator.cpp core/call.cpp core/cupy.cpp core/jax.cpp core/kinds.cpp core/module.cpp
                    core/numpy.cpp core/torch.cpp)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(_core SYSTEM PRIVATE ${dlpack_headers})
target_link_libraries(_core PRIVATE warpfold Python::NumPy OpenMP::OpenMP_CXX)
# GCC 16's C++ runtime is newer than any that a portable wheel may ask of the system. So are some of the
# helpers in libgcc.a. That has no unwinder, which must stay shared, since glibc uses the system's to end a thread.
target_link_libraries(_core PRIVATE -l:libstdc++.a gcc)
target_link_options(_core PRIVATE -static-libstdc++ LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS _core DESTINATION warpfold COMPONENT python)
