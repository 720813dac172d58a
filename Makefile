# A thin front for CMake. Each target first installs the Debian packages that it lacks.
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600
TRACES ?= ../shared/traces
BUILD_PACKAGES = gcc g++ cmake pkg-config zlib1g-dev liblzma-dev liblz4-dev libzstd-dev libelf-dev libjansson-dev libicu-dev libopenblas0
TEST_PACKAGES = libcriterion-dev xz-utils slurmctld slurmd slurm-client munge libnss-wrapper iproute2
SOURCES = $(shell find base examples isa sim traces tests kernels validate -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')
PLAYGROUND_PARTS = build/playground-parts
PYTHON_SOURCES = python sim/cuda/loader/python
MAKEFLAGS += --no-print-directory

.PHONY: product smsim install package reference test-install test-docs cuda demo test test-slow test-program test-page playground test-playground test-python test-frameworks python-tools node-tools sanitized-programs sanitize fuzz races lint format bench clean
.NOTPARALLEL:

product smsim:
	@scripts/need-packages $(BUILD_PACKAGES)
	@cmake -S . -B build --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build build -j $(JOBS) --target $@

install: product
	cmake --install build --strip --prefix "$(PREFIX)"

package: product
	@scripts/need-packages dpkg-dev file
	cpack --config build/CPackConfig.cmake -B build

# The pages that come from tables in the code.
reference: smsim
	@scripts/write-reference build/smsim .

cuda:
	@scripts/need-cuda
	@scripts/need-kepler-tools

# Without CUDA the demo still replays its trace, and the tests that need CUDA report a skip.
demo: smsim
	build/smsim run --gpu orin-nano-4gb traces/samples/sgemm.smt
	@echo
	@if scripts/need-cuda; then set -x; build/smsim run --gpu h100 kernels/samples/transpose.cu; fi
	@echo
	@echo "Next, ask a what-if: build/smsim run --set shared.banks=33 traces/samples/transpose.smt"

test-program:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@cmake -S . -B build --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build build -j $(JOBS)

test: test-program
	@scripts/need-cuda && scripts/need-kepler-tools || true
	build/tests/smsim_tests --jobs $(JOBS) $(TEST_FLAGS)

# Some of these print their figures as warnings, on which Criterion would exit with 1.
test-slow:
	SMSIM_SLOW_TESTS=1 $(MAKE) test TEST_FLAGS="--ignore-warnings --filter '@(recovery|large_estimates|large_limits|more_generations|all_forms|workload_what_ifs|all_open_kernels|cublas_figures|public_figures)/*'"

test-docs: product cuda
	tests/docs/run-commands --all build

test-install: smsim cuda
	@scripts/need-packages git clang dpkg-dev file g++-aarch64-linux-gnu qemu-user
	JOBS=$(JOBS) tests/install/everywhere build/smsim $(PARTS)

node-tools:
	@command -v npm >/dev/null || scripts/need-packages nodejs npm
	@test node_modules/.package-lock.json -nt package-lock.json || npm ci --no-audit --no-fund

# The model as WebAssembly, and the site around it.
playground: smsim node-tools
	@command -v emcmake >/dev/null || scripts/need-packages emscripten
	@scripts/need-library-sources $(PLAYGROUND_PARTS) jansson libzstd xz-utils
	@emcmake cmake -S sim/playground -B $(PLAYGROUND_PARTS)/model --log-level=WARNING -DLIBRARIES="$(CURDIR)/$(PLAYGROUND_PARTS)"
	@cmake --build $(PLAYGROUND_PARTS)/model -j $(JOBS)
	@node sim/playground/site.js build/smsim $(PLAYGROUND_PARTS)/model $(PLAYGROUND_PARTS) build/playground

# The playground and the report, each in both browsers.
test-playground: playground
	@scripts/need-packages chromium firefox-esr
	npm run test-playground
	BROWSER=firefox npm run test-playground

# The HTML pages, in a real browser.
test-page: smsim node-tools
	@test -n "$$CHROMIUM" || scripts/need-packages chromium
	npm test

python-tools:
	@scripts/need-python .python

test-python: product python-tools
	@scripts/need-cuda || true
	.python/bin/python -m pytest --quiet $(TEST_FLAGS)

# It installs 11 GB. PyTorch finds nvcc and ninja in PATH.
test-frameworks: product
	@scripts/need-packages git
	@scripts/need-python .frameworks
	PATH="$(CURDIR)/.frameworks/bin:$$PATH" python -m pytest --quiet --durations=0 python/tests/frameworks $(TEST_FLAGS)

# With Clang, for libFuzzer.
sanitized-programs:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) clang libclang-rt-dev
	@cmake -S . -B build-sanitize --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER=clang -DSMSIM_SANITIZE=ON $(CMAKE_FLAGS)
	@cmake --build build-sanitize -j $(JOBS) --target all fuzzers

# A leak is reported as a test's process exits, after its verdict, so the reports are collected in files.
sanitize: sanitized-programs
	@rm -f build-sanitize/report.*
	ASAN_OPTIONS=log_path="$(CURDIR)/build-sanitize/report" build-sanitize/tests/smsim_tests --jobs $(JOBS) $(TEST_FLAGS); \
	    status=$$?; ! cat build-sanitize/report.* 2>/dev/null && exit $$status
	JOBS=$(JOBS) tests/fuzz/run build-sanitize short

fuzz: sanitized-programs
	JOBS=$(JOBS) tests/fuzz/run build-sanitize $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# ThreadSanitizer needs a build of its own, and addresses that are not randomised.
races:
	@scripts/need-packages $(BUILD_PACKAGES)
	@cmake -S . -B build-races --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DSMSIM_WIDE_VECTORS=OFF \
	    -DCMAKE_C_FLAGS='-O1 -fsanitize=thread' $(CMAKE_FLAGS)
	@cmake --build build-races -j $(JOBS) --target smsim
	setarch -R tests/gpu/races build-races/smsim

lint: test-program node-tools python-tools
	@scripts/need-packages clang-format clang-tidy shellcheck
	@npm run --silent lint
	@.python/bin/ruff check --quiet $(PYTHON_SOURCES) && .python/bin/ruff format --quiet --check $(PYTHON_SOURCES)
	@.python/bin/mypy --no-error-summary
	@clang-format --dry-run --Werror $(SOURCES)
	@shellcheck .ci/run bench/* scripts/* traces/samples/record kernels/lessons/record \
	    validate/measure validate/build validate/store validate/check-sass validate/kit/*.sh tests/validate/mock/* tests/whatif/one-node-slurm tests/gpu/races \
	    tests/programs/loader/check-detours \
	    packaging/smsim.bash tests/install/everywhere tests/fuzz/run tests/fuzz/seeds/record tests/docs/run-commands tests/docs/stand-ins/smsim tests/docs/stand-ins/n*
	@mkdir -p build/lint && sed 's/ -mstringop-strategy=[a-z]*//' build/compile_commands.json >build/lint/compile_commands.json
	@printf '%s\n' $(filter %.c,$(SOURCES)) | xargs -P $(JOBS) -n 1 clang-tidy -p build/lint --quiet \
	    --extra-arg=-Wno-ignored-optimization-argument --extra-arg=-fno-caret-diagnostics

format: python-tools
	@.python/bin/ruff format --quiet $(PYTHON_SOURCES)
	@scripts/need-packages clang-format
	@clang-format -i $(SOURCES)

bench: smsim cuda
	@scripts/need-packages valgrind time xz-utils
	@status=0; for bench in workloads extremes sampling programs loading sweep; do bench/$$bench build/smsim || status=1; echo; done; \
	    bench/replay build/smsim "$(TRACES)" $(ACCEL_SIM) && exit $$status

clean:
	rm -rf build build-sanitize build-races build-baseline
