# Builds build/tlbench. Installs nothing: scripts/quickstart names the packages that it needs.
#   make WERROR=1                        warnings are errors
#   make BUILD=build/asan SANITIZE=1     with ASan and UBSan
#   make unit-tests                      the programs of tests/unit and tests/differential
#   make install, uninstall, dist, deb   see packaging/rules.mk
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
           -Wno-format-nonliteral -Wvla $(if $(findstring clang,$(CC)),,-Wno-format-truncation) \
           $(if $(WERROR),-Werror)
SANITIZERS = $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
# No fused multiply-adds: inputs and references must be the same on every machine.
COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -I. -pthread -ffp-contract=off -MMD -MP $(WARNINGS) \
          $(SHAREABLE) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
# The same objects make the program and the worker's library.
SHAREABLE = -fPIC -fno-semantic-interposition
LINK = $(CC) -pthread $(SANITIZERS) $(EXPORTS) $(LDFLAGS)
# What a user's op, loaded at run time, may call.
EXPORTS = -Wl,--export-dynamic-symbol=op_alloc -Wl,--export-dynamic-symbol='product_*'
# Linked statically, so that the binary starts where it is not installed.
MSGPACK_LIBS ?= -l:libmsgpackc.a
LDLIBS = -lsqlite3 -lyaml -ljansson $(MSGPACK_LIBS) -ldl -lm

MAIN = harness/cli/main.c
REFERENCES = $(sort $(wildcard reference/*.c))
SOURCES = $(filter-out $(MAIN),$(wildcard base/*.c source/*.c source/*/*.c backends/*.c backends/*/*.c \
                                          backends/shared/*/*.c backends/sim/*/*.c harness/*/*.c)) \
          $(REFERENCES)
CPU_KERNELS = $(sort $(wildcard kernels/*/*.c harness/worker/probe_kernels/*.c))
CPU_LEVELS = base $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2)
EMBEDDED = $(sort $(wildcard kernels/*/*.* baselines/*.* suites/*.yaml results/*.sql include/*.h \
                             reference/*.h python/*.py harness/report/*.css harness/report/*.js \
                             harness/report/html/*.* harness/draft/*.txt kernels/shared/cuda/*.* \
                             source/dialect/prelude/*.* harness/worker/probe_kernels/*.* \
                             backends/sim/languages/prelude/*.* backends/cuda/*.inc \
                             backends/shared/futhark/adapter/*.*))
# Embedded too, under these names, which the assembler finds in $(BUILD).
SMALL_LIBRARIES = base/preload/read_log.so backends/shared/wgsl/driver/recorder.so \
                  backends/opencl/layer/queue_list.so
SIM_LANES = $(if $(filter avx2,$(CPU_LEVELS)),$(wildcard backends/sim/arithmetic/lanes_*.c))
TABLES = $(addprefix $(BUILD)/tables/,embedded ops cpu)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(TABLES:=.o) $(SIM_LANES:%.c=$(BUILD)/%.wide.o) \
          $(foreach level,$(CPU_LEVELS),$(CPU_KERNELS:%.c=$(BUILD)/%.$(level).o))
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))
PTX_RUNNER = $(BUILD)/tests/differential/runner

.PHONY: all unit-tests clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/tlbench $(BUILD)/tlbench-worker.so
unit-tests: $(UNIT_TESTS) $(PTX_RUNNER)
clean:
	rm -rf $(BUILD)

$(BUILD)/tlbench: $(MAIN:%.c=$(BUILD)/%.o) $(BUILD)/libtlbench.a
	$(LINK) -o $@ $^ $(LDLIBS)

# The worker, for a Python that has no library of its own to be loaded by it. The wheel holds this.
$(BUILD)/tlbench-worker.so: $(BUILD)/harness/worker/server.o $(BUILD)/libtlbench.a harness/worker/exports.map
	$(CC) -pthread $(SANITIZERS) $(LDFLAGS) -shared -Wl,--version-script=$(lastword $^) -Wl,--as-needed \
	      -o $@ $(filter-out %.map,$^) $(LDLIBS)

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(BUILD)/libtlbench.a
	$(LINK) -o $@ $^ -lcmocka $(LDLIBS)

$(PTX_RUNNER): %: %.o $(BUILD)/libtlbench.a
	$(LINK) -o $@ $^ $(LDLIBS)

# For scripts/fuzz.
FUZZED = $(addprefix $(BUILD)/tests/unit/support/,parsers.o sample_llvm.o sample_metal.o sample_ptx.o sample_shaders.o)
$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzz.o $(FUZZED) $(BUILD)/libtlbench.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

$(BUILD)/libtlbench.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

# The loops over whole tensors.
$(BUILD)/reference/%.o $(BUILD)/harness/cases/%.o $(BUILD)/harness/judge/%.o $(BUILD)/base/dtype.o: TUNING = -O3 -fno-math-errno
# The simulator's loops over lanes, whose arithmetic is built once more for AVX2.
$(BUILD)/backends/sim/arithmetic/%.o: TUNING = -O2 -ftree-vectorize -fno-math-errno -fno-trapping-math
$(BUILD)/backends/sim/machine/%.o $(BUILD)/backends/sim/instructions/%.o: TUNING = -O2

$(BUILD)/%.wide.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(TUNING) -mavx2 -mfma -mf16c -DSIM_AVX2 -c -o $@ $<

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(TUNING) -c -o $@ $<

# A cpu kernel defines CPU_KERNEL, which names a different function for each file and level.
KERNEL_FLAGS = -O3 -ffp-contract=fast -fno-math-errno -Wno-psabi
$(BUILD)/%.base.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(KERNEL_FLAGS) -DCPU_KERNEL=$(subst /,_,$*)_base -c -o $@ $<
$(BUILD)/%.avx2.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(KERNEL_FLAGS) -mavx2 -mfma -mf16c -DCPU_KERNEL=$(subst /,_,$*)_avx2 -c -o $@ $<

# Tables are made on every build, so that a removed file is noticed, but change only if they differ.
$(BUILD)/tables/embedded.c: LISTED = $(sort $(EMBEDDED) $(SMALL_LIBRARIES))
$(BUILD)/tables/ops.c: LISTED = $(REFERENCES)
$(BUILD)/tables/cpu.c: LISTED = $(CPU_KERNELS)
$(TABLES:=.c): $(BUILD)/tables/%.c: FORCE
	@mkdir -p $(@D)
	@scripts/generate-tables $* $(LISTED) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
$(TABLES:=.o): %.o: %.c
	$(COMPILE) -Wa,-I$(BUILD) -c -o $@ $<
$(BUILD)/tables/embedded.o: $(EMBEDDED) $(SMALL_LIBRARIES:%=$(BUILD)/%)

# Other people's programs load these, so they have no sanitizers. Those may pass NULL for a path.
$(SMALL_LIBRARIES:%=$(BUILD)/%): $(BUILD)/%.so: %.c %.h Makefile
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(CPPFLAGS) -O2 -fno-delete-null-pointer-checks \
	      -fPIC -shared -s -o $@ $< -ldl

include packaging/rules.mk

-include $(OBJECTS:.o=.d) $(MAIN:%.c=$(BUILD)/%.d) $(UNIT_TESTS:=.d) $(TEST_SUPPORT:.o=.d) \
         $(PTX_RUNNER).d
