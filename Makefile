# Each target installs what it lacks and builds what it needs, all under build/.
#
#   make run        the tour, on the GPU if there is one
#   make test       every test: C++ and C, the CPU's again under ASan and UBSan, then Python and the packages
#   make wheel      the Python package's sdist, and from it a portable wheel, in build/dist
#   make bench      warpfold beside its peers; FILTER='dot/float32/queued' picks jobs by regular expression
#   make problems   each exercise as one file, in build/problems
#   make check      judges a solution: PROBLEM=dot FILE=my_dot.cu, and LIMIT=10 for each call
#   make sanitize   the GPU tests under compute-sanitizer
#   make lint       format and static checks; make format mends the first
#
# test-native, test-python, bench-native and bench-python are the halves of test and bench.
# CMAKE_FLAGS goes to CMake: -DWARPFOLD_CUDA=OFF, say, or -DCMAKE_CUDA_ARCHITECTURES=89.

.PHONY: run test wheel bench problems check sanitize lint format clean
.PHONY: test-programs test-native test-python installed-wheel bench-native bench-python
.NOTPARALLEL:

# A name stays text, even with a $ in it.
override FILE := $(value FILE)
override PROBLEM := $(value PROBLEM)
LIMIT := 10
export FILE FILTER LIMIT PROBLEM

RELEASE := build/release
CHECKED := build/asan
TOOLS := build/tools
PYTHON := build/python
JUDGE := build/judge
CCCL := build/cccl
JOBS := $(shell nproc)

LIBRARY_PACKAGES := ninja-build git ca-certificates libhwy-dev
MPI_PACKAGES := libopenmpi-dev openmpi-bin
TEST_PACKAGES := $(LIBRARY_PACKAGES) $(MPI_PACKAGES) libgtest-dev libmpfr-dev
WHEEL_PACKAGES := $(LIBRARY_PACKAGES) python3-venv python3-dev pkg-config
BENCH_PACKAGES := $(TEST_PACKAGES) $(WHEEL_PACKAGES) libopenblas-dev nlohmann-json3-dev
INSTALL := tools/install_packages.sh

# $(call configure,folder,options)
configure = cmake -S . -B $(1) -G Ninja --log-level=NOTICE $(CMAKE_FLAGS) $(2)
CTEST := ctest --parallel $(JOBS) --output-on-failure --no-tests=error --progress

run:
	@$(INSTALL) $(LIBRARY_PACKAGES)
	$(call configure,$(RELEASE))
	cmake --build $(RELEASE) --parallel $(JOBS) --target tour
	@$(RELEASE)/bin/tour

test-programs:
	@$(INSTALL) $(TEST_PACKAGES)
	$(call configure,$(RELEASE),-DWARPFOLD_TESTS=ON -DWARPFOLD_BENCH=OFF)
	cmake --build $(RELEASE) --parallel $(JOBS)

test: test-native test-python

test-native: test-programs
	$(CTEST) --test-dir $(RELEASE)
	$(call configure,$(CHECKED),-DWARPFOLD_TESTS=ON -DWARPFOLD_CUDA=OFF -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all')
	cmake --build $(CHECKED) --parallel $(JOBS)
	$(CTEST) --test-dir $(CHECKED)

# auditwheel copies Highway and the OpenMP runtime into the wheel.
wheel: $(TOOLS)/installed
	@$(INSTALL) $(WHEEL_PACKAGES)
	rm -rf build/dist
	$(TOOLS)/bin/python -m build --outdir build/dist --config-setting cmake.args="$(subst $() ,;,$(strip $(CMAKE_FLAGS)))"
	PATH="$(CURDIR)/$(TOOLS)/bin:$$PATH" auditwheel repair --wheel-dir build/dist build/dist/*-linux_*.whl
	rm build/dist/*-linux_*.whl

$(PYTHON)/installed: tests/python/requirements.txt | $(PYTHON)
	$(PYTHON)/bin/pip install --quiet --requirement $<
	touch $@

installed-wheel: wheel $(PYTHON)/installed
	$(PYTHON)/bin/pip install --quiet --force-reinstall --no-deps build/dist/*.whl

test-python: installed-wheel
	@$(INSTALL) $(MPI_PACKAGES)
	WARPFOLD_CACHE_DIR=build/python-kernels $(PYTHON)/bin/pytest

sanitize: test-programs
	tools/sanitize.sh $(RELEASE)/bin

# OPENBLAS_CORETYPE would hold OpenBLAS to an older kernel.
UNPINNED := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE

bench: bench-native bench-python

bench-native: $(CCCL)
	@$(INSTALL) $(BENCH_PACKAGES)
	$(call configure,$(RELEASE),-DWARPFOLD_BENCH=ON -DWARPFOLD_CCCL='$(CURDIR)/$(CCCL)/nvidia/cu13/include/cccl')
	cmake --build $(RELEASE) --parallel $(JOBS) --target bench bench_first_call bench_ranks
	cmake --build $(RELEASE) --target bench_compile
	@export WARPFOLD_CACHE_DIR=build/first-call && rm -rf build/first-call && \
	  echo 'First calls, compiled:' && $(RELEASE)/bin/bench_first_call && \
	  echo 'First calls, from the disk cache:' && $(RELEASE)/bin/bench_first_call
	$(UNPINNED) tools/local_mpirun.sh 2 $(RELEASE)/bin/bench_ranks "$$FILTER" build/bench-ranks.json
	$(UNPINNED) $(RELEASE)/bin/bench "$$FILTER" build/bench.json

bench-python: installed-wheel
	$(PYTHON)/bin/pip install --quiet --requirement bench/python/requirements.txt
	$(UNPINNED) $(PYTHON)/bin/python bench/python "$$FILTER" build/bench-python.json

# The toolkit's own CCCL has no reproducible reduction to compare with.
$(CCCL): | $(TOOLS)
	$(TOOLS)/bin/pip install --quiet --target $@ nvidia-cuda-cccl==13.3.5.0.6

problems:
	@$(INSTALL) python3
	@for exercise in problems/*.cu; do \
	  python3 tools/single_file.py $$exercise build/$$exercise && echo build/$$exercise || exit; \
	done

check: $(JUDGE)/installed
	@$(JUDGE)/bin/python -m judge --limit "$$LIMIT" -- "$$PROBLEM" "$$FILE"

$(JUDGE)/installed: judge/requirements.txt | $(JUDGE)
	$(JUDGE)/bin/pip install --quiet --requirement $<
	touch $@

$(JUDGE) $(TOOLS) $(PYTHON):
	@$(INSTALL) python3-venv
	python3 -m venv $@

$(TOOLS)/installed: tools/requirements.txt | $(TOOLS)
	$(TOOLS)/bin/pip install --quiet --requirement $<
	touch $@

SOURCES = $(shell find include src python judge problems examples tests bench -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')

lint: $(TOOLS)/installed
	@$(INSTALL) $(BENCH_PACKAGES) libomp-dev
	@$(TOOLS)/bin/clang-format --dry-run --Werror $(SOURCES)
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/ruff format --check .
	$(TOOLS)/bin/mypy
	$(call configure,build/lint,-DWARPFOLD_TESTS=ON -DWARPFOLD_BENCH=ON -DWARPFOLD_PYTHON=ON \
	  -DPython_EXECUTABLE='$(CURDIR)/$(TOOLS)/bin/python')
	$(TOOLS)/bin/python tools/tidy.py build/lint

format: $(TOOLS)/installed
	@$(TOOLS)/bin/clang-format -i $(SOURCES)
	$(TOOLS)/bin/ruff format .

clean:
	rm -rf build
