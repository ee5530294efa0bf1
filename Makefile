# Each target installs the Debian packages that it lacks. CPYTHON and PYPY name the interpreters to compare with,
# and the first also supplies the standard library. By default
# scripts/find-tool looks on PATH and then fetches them with micromamba, if that is installed.
BUILD ?= build
PREFIX ?= /usr/local
export EML := $(abspath $(BUILD))/eml
CPYTHON ?= $(shell scripts/find-tool python3.14 2>/dev/null)
PYPY ?= $(shell scripts/find-tool pypy3)
HAS_LIBRARY = grep -qs '^EML_PYTHON_LIBRARY:STRING=/' $(BUILD)/CMakeCache.txt
UNITTEST = -m unittest discover --start-directory

.PHONY: all run test test-clients test-frames sanitized test-sanitized lint vsix bench fuzz package install clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja && $(HAS_LIBRARY) || CPYTHON="$(CPYTHON)" cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)
	cmake --build $(BUILD)
	@$(HAS_LIBRARY) || echo "LEFT OUT: Python's standard library, which comes from CPython 3.14. Set CPYTHON to one, or install micromamba, and run make again."

run: all
	$(EML) run examples/tour.eml

test: all
	@scripts/install-packages test
	cmake $(BUILD) --log-level=WARNING
	cmake --build $(BUILD) --target unit_tests
	$(BUILD)/unit_tests --gtest_brief=1
	python3 tests/language/run.py
	python3 tests/jit/run.py
	CPYTHON="$(CPYTHON)" python3 $(UNITTEST) tests/cli
	CPYTHON="$(CPYTHON)" python3 $(UNITTEST) tests/cpp
	@python="$(CPYTHON)"; if [ -n "$$python" ]; then set -x; \
	  "$$python" tests/language/run.py --oracle && "$$python" $(UNITTEST) tests/differential; \
	else echo "SKIPPED: the comparisons with CPython 3.14. Set CPYTHON, or install micromamba."; fi

node_modules: package-lock.json
	@scripts/install-packages node
	npm ci --no-audit --no-fund
	@touch $@

test-clients: all node_modules
	@scripts/install-packages browser
	CPYTHON="$(CPYTHON)" node --test tests/clients/*.test.mjs

test-frames: all
	@if python="$$(scripts/find-tool dask)"; then set -x; "$$python" $(UNITTEST) tests/frames; \
	else echo "SKIPPED: seams on pandas, Polars and Dask. Install micromamba."; fi

sanitized:
	@scripts/install-packages test
	$(MAKE) all BUILD=build-sanitized CMAKE_FLAGS="-DEML_SANITIZE=ON -DEML_PRECOMPILE_LIBRARY=OFF -DCMAKE_BUILD_TYPE=Debug"
	cmake --build build-sanitized --target unit_tests

# The rest take too long without optimisation.
SANITIZED_COMMAND_TESTS = test_build test_case test_check test_command_line test_deep_data test_fixes test_fmt test_imports \
  test_starvation
test-sanitized: export EML := $(abspath build-sanitized)/eml
test-sanitized: export EML_SANITIZED := 1
test-sanitized: export ASAN_OPTIONS := allocator_may_return_null=1
test-sanitized: export LSAN_OPTIONS := suppressions=$(abspath tests/known_leaks.txt):print_suppressions=0
test-sanitized: sanitized
	build-sanitized/unit_tests --gtest_brief=1
	python3 tests/language/run.py tests/language/ --modes always
	python3 tests/language/run.py tests/library/ --modes off
	cd tests/cli && python3 -m unittest $(SANITIZED_COMMAND_TESTS)
	$(EML) run --engine=native tests/differential/probes/meddling.py 0 4000 >/dev/null

lint: all node_modules
	@scripts/install-packages lint
	"$$(scripts/find-tool ruff)" check .
	"$$(scripts/find-tool mypy)"
	npx eslint .
	npx tsc
	BUILD=$(BUILD) scripts/lint-cpp

vsix:
	@scripts/install-packages node
	npm --prefix editors/vscode ci --no-audit --no-fund
	npm --prefix editors/vscode run check
	npm --prefix editors/vscode test
	npm --prefix editors/vscode run package

bench: all
	@scripts/install-packages bench
	CPYTHON="$(CPYTHON)" PYPY="$(PYPY)" bench/run

fuzz: all
	@scripts/install-packages fuzz
	"$(CPYTHON)" tests/fuzz/run.py --count 20000
	"$(CPYTHON)" tests/fuzz/run.py --generator scenes
	"$(CPYTHON)" tests/fuzz/run.py --generator surprises --count 10000
	tests/fuzz/run-targets

package: all
	@scripts/install-packages package
	cmake --build $(BUILD) --target package

install: all
	cmake --install $(BUILD) --prefix $(PREFIX) --strip

clean:
	rm -rf $(BUILD) build-sanitized build-fuzz
