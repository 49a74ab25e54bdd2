# make          builds build/dawn21, build/libdawn21.so and the Python package, in build/python
# make demo     runs a small study end to end and draws its plots
# make test     builds and runs every test
# make lint, format, docs, bench, test-avx2, test-slurm, test-manual, dist, and make install PREFIX=DIR
#
# On a cluster whose nodes differ, name the oldest CPU: make install MARCH=x86-64-v3
# scripts/find-libraries lists the libraries, and says where it looks for them.

VERSION := 0.2.0
MARCH ?= native
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
BUILD ?= build
PYTHON ?= $(shell scripts/find-python)
# nproc would obey a limit that is meant for threads.
JOBS ?= $(shell env -u OMP_NUM_THREADS nproc)
OPTIMISE ?= -O3

# Nothing here reorders arithmetic: sums that may be reordered say so with "omp simd reduction".
TUNING := -march=$(MARCH) -mprefer-vector-width=512 -fopenmp-simd -fno-math-errno -fno-trapping-math \
          -ffp-contract=fast
# Looked up once, at first use, which is after scripts/require has installed the libraries.
INCLUDES = $(eval INCLUDES := $$(shell scripts/find-libraries --cflags))$(INCLUDES)
LIBRARIES = $(eval LIBRARIES := $$(shell LDFLAGS='$$(LDFLAGS)' scripts/find-libraries --libs))$(LIBRARIES)
LANGUAGE = -std=c17 -D_GNU_SOURCE -DDAWN21_VERSION='"$(VERSION)"' -Iinclude -Idata -Wall -Wextra \
           $(patsubst -I%,-isystem %,$(INCLUDES))
# The extensions of x86-64 that these flags let the compiler use. A CPU that lacks one is told so.
KNOWN_SETS := avx512f avx512cd avx512bw avx512dq avx512vl avx512ifma avx512vbmi avx512vbmi2 avx512vnni \
              avx512bitalg avx512vpopcntdq avx512bf16 avx512fp16 avx2 avxvnni fma fma4 bmi bmi2 gfni avx \
              popcnt sse4a sse4.2 sse4.1 ssse3 sse3
TARGET_MACROS = $(shell $(CC) $(TUNING) $(CFLAGS) -dM -E -x c /dev/null | sed -n 's/^.define __\(.*\)__ 1$$/\1/p' | \
                        tr A-Z_ a-z.)
INSTRUCTION_SETS = $(eval INSTRUCTION_SETS := $$(call in_order,$$(TARGET_MACROS)))$(INSTRUCTION_SETS)
in_order = $(filter $(1),$(KNOWN_SETS))
# The command and the shared library are made of the same objects, so their results agree bit for bit.
SHAREABLE := -fPIC -fvisibility=hidden
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

SOURCES := $(wildcard src/*/*.c src/*/*/*.c)
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
API_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter src/api/%,$(SOURCES)))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/% src/api/%,$(SOURCES)))
SHARED := $(BUILD)/libdawn21.so $(BUILD)/libdawn21-mpi.so
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
BENCHMARKS := $(patsubst %.c,$(BUILD)/%,$(wildcard bench/*.c))
C_FILES := $(wildcard src/*/*.[ch] src/*/*/*.[ch] include/*.h include/dawn21/*/*.h tests/*.h tests/*/*.[ch] bench/*.c examples/*.c)
SHELL_FILES = $(shell grep -rlE '^.!.*(ba)?sh$$' .ci scripts bench tests $(wildcard slurm))
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS))
# The tests of one file share their fixtures, so each file stays on one core.
PYTEST = "$(PYTHON)" -m pytest -q --numprocesses=$(JOBS) --maxprocesses=8 --dist=loadfile

.PHONY: all programs demo test test-avx2 unit-tests test-slurm test-manual lint format docs bench bench-programs install dist clean FORCE
.SECONDARY:

all:
	@scripts/require build $(WANTED)
	@+$(SUBMAKE) programs

# With PYTHONPATH=build/python, the package is used from this checkout with no pip.
programs: $(BUILD)/dawn21 $(SHARED)
	@mkdir -p $(BUILD)/python/dawn21
	@ln -sfr -t $(BUILD)/python/dawn21 python/dawn21/*.py python/dawn21/plots $(SHARED)

demo:
	@scripts/require build plots
	@+$(SUBMAKE) $(BUILD)/dawn21
	@PYTHON="$(PYTHON)" scripts/demo $(BUILD)/dawn21 $(BUILD)/demo

test:
	@scripts/require build plots test venv
	@+$(SUBMAKE) programs unit-tests
	@+$(SUBMAKE) BUILD=$(BUILD)/sanitized OPTIMISE='-O1 $(SANITIZE)' unit-tests
	DAWN21_BUILD=$(BUILD) $(PYTEST) $(PYTEST_FLAGS)

# The tests whose results depend on the width of the CPU's vectors, for a machine that also has AVX-512.
NUMERICAL_TESTS := tests/test_units.py tests/parallel/test_start.py tests/signal tests/telescope \
                   tests/nde/test_train.py tests/inference/test_c2st.py
test-avx2:
	@scripts/require build plots test
	@+$(SUBMAKE) MARCH=x86-64-v3 BUILD=$(BUILD)/avx2 $(BUILD)/avx2/dawn21 unit-tests
	DAWN21_BUILD=$(BUILD)/avx2 $(PYTEST) $(NUMERICAL_TESTS) -k 'not sanitized' $(PYTEST_FLAGS)

unit-tests: $(UNIT_TESTS)

test-slurm: all
	@scripts/require plots test slurm
	DAWN21_BUILD=$(BUILD) "$(PYTHON)" -m pytest -q tests/slurm/loopback.py tests/slurm/two_hosts.py $(PYTEST_FLAGS)

test-manual:
	@scripts/require build plots test
	"$(PYTHON)" -m pytest -q tests/manual_commands.py $(PYTEST_FLAGS)

bench:
	@scripts/require build plots
	@+$(SUBMAKE) MARCH=native bench-programs
	@+$(SUBMAKE) MARCH=x86-64-v3 BUILD=$(BUILD)/avx2 bench-programs
	DAWN21_BUILD=$(BUILD) "$(PYTHON)" bench/run.py $(BENCH_FLAGS)

bench-programs: programs $(BENCHMARKS)

lint:
	@scripts/require build lint venv
	@+$(SUBMAKE) $(BUILD)/linters/bin/ruff $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	$(BUILD)/linters/bin/ruff check
	$(BUILD)/linters/bin/ruff format --check
	$(BUILD)/linters/bin/mypy
	shellcheck $(SHELL_FILES)

format: $(BUILD)/linters/bin/ruff
	@clang-format -i $(C_FILES)
	$(BUILD)/linters/bin/ruff format

docs: all
	"$(PYTHON)" scripts/settings_page.py $(BUILD)/dawn21 > $(BUILD)/settings.md
	mv $(BUILD)/settings.md docs/settings.md

install: WANTED = --optional plots
install: all
	install -D -t "$(ROOT)/bin" $(BUILD)/dawn21
	install -D -t "$(ROOT)/lib" -m 644 $(SHARED)
	install -d "$(ROOT)"/include "$(ROOT)"/lib/pkgconfig "$(ROOT)"/share/dawn21
	cp include/dawn21.h "$(ROOT)/include"
	cp -R README.md LICENSE docs examples jobs python scripts slurm "$(ROOT)/share/dawn21"
	ln -sf ../share/dawn21/slurm/submit "$(ROOT)/bin/dawn21-submit"
	ln -sf $(addprefix ../../../../lib/,$(notdir $(SHARED))) "$(ROOT)/share/dawn21/python/dawn21"
	sed 's|@VERSION@|$(VERSION)|' dawn21.pc.in > "$(ROOT)/lib/pkgconfig/dawn21.pc"

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=dawn21-$(VERSION)/ -o $(BUILD)/dawn21-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD)

$(BUILD)/dawn21: $(CLI_OBJECTS) $(BUILD)/libdawn21.a
	@echo "link $@"
	@$(CC) $(OPTIMISE) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# With a run path of its own, it does not take a host's, such as conda's, for its libraries. OpenBLAS goes first,
# since the host may have loaded another library under the name libblas.
LINK_SHARED = $(CC) $(OPTIMISE) $(LDFLAGS) -shared -Wl,--exclude-libs,ALL -Wl,--no-undefined,--as-needed,--enable-new-dtags,-rpath,'$$ORIGIN'
$(BUILD)/libdawn21.so: $(API_OBJECTS) $(BUILD)/libdawn21.a
	@echo "link $@"
	@$(LINK_SHARED) -Wl,-soname,libdawn21.so -o $@ $^ $(filter -lopenblas%,$(LIBRARIES)) $(LIBRARIES) -ldl

# Loading this loads MPI and nothing else. python/dawn21/_library.py says why.
$(BUILD)/libdawn21-mpi.so: $(BUILD)/flags
	@echo "link $@"
	@echo 'int MPI_Finalize(void); int (*dawn21_mpi)(void) = MPI_Finalize;' | $(LINK_SHARED) -fPIC -o $@ -xc - -xnone $(LIBRARIES)

$(UNIT_TESTS) $(BENCHMARKS): %: %.o $(BUILD)/libdawn21.a
	@echo "link $@"
	@$(CC) $(OPTIMISE) $(LDFLAGS) -o $@ $^ $(if $(filter $@,$(UNIT_TESTS)),-lcmocka) $(LIBRARIES)

$(BUILD)/libdawn21.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(LANGUAGE) $(OPTIMISE) -g $(SHAREABLE) $(CODE_FLAGS) $(CPPFLAGS) -MMD -MP -c -o $@ $<

# These files run before the CPU has been checked, so they are compiled for any.
CODE_FLAGS = $(TUNING) $(CFLAGS)
$(BUILD)/src/base/cpu.o $(BUILD)/src/api/any_cpu.o $(BUILD)/src/cli/before_main.o: private CODE_FLAGS = -march=x86-64 \
    $(filter-out -m%,$(CFLAGS)) '-DINSTRUCTION_SETS(X)=$(patsubst %,X("%"),$(INSTRUCTION_SETS))'
$(BUILD)/src/base/cpu.tidy: private LANGUAGE += '-DINSTRUCTION_SETS(X)=X("avx2")'

# Rewritten only when the flags change, so that another MARCH, CPU or module rebuilds everything.
FLAGS = $(CC) $(VERSION) $(OPTIMISE) $(SHAREABLE) $(CODE_FLAGS) $(INSTRUCTION_SETS) $(CPPFLAGS) $(INCLUDES) \
        $(LDFLAGS) $(LIBRARIES)
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(FLAGS)' | cmp -s - $@ || echo '$(FLAGS)' > $@

$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@clang-tidy --quiet $< -- $(LANGUAGE) -Werror -fopenmp-simd > $@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

$(BUILD)/linters/bin/ruff:
	@scripts/require venv
	"$(PYTHON)" -m venv $(BUILD)/linters
	$(BUILD)/linters/bin/pip install --quiet 'ruff==0.17.*' 'mypy==2.5.*'

# The tests that need these packages make this, so with no network only they fail. h5py's wheel, which has an
# HDF5 of its own, is kept apart.
$(BUILD)/getdist/installed: Makefile
	@scripts/require venv
	"$(PYTHON)" -m venv --system-site-packages $(@D)
	$(@D)/bin/python -m pip install --quiet 'getdist==1.7.*' 'emcee==3.*' 'mpi4py==4.*' 'setuptools>=70.1'
	$(@D)/bin/python -m pip install --quiet --upgrade --no-deps --target $(@D)/wheels h5py
	$(@D)/bin/python -c 'import h5py' 2>/dev/null || $(@D)/bin/python -m pip install --quiet h5py
	@touch $@

-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/tests/*/*.d $(BUILD)/bench/*.d)
