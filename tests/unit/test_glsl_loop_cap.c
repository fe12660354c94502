/* A batch must say that it was cut short whenever it was, and not otherwise. */
#include "tests/unit/support/shader_rig.h"

#define SHADER(body)                                                                               \
    RIG_VERSION RIG_OUTPUT "layout(local_size_x = 32) in;\n"                                       \
                           "layout(push_constant) uniform P { int n; };\n"                         \
                           "shared float tile[32];\n"                                              \
                           "void main() {\n"                                                       \
                           "    uint lane = gl_LocalInvocationID.x; float sum = 0.0;\n" body "}\n"

/* Each counts to n in y[13], with about `passes` passes of a loop for each step. */
static const struct {
    const char *code;
    int passes;
} COUNTERS[] = {
    {SHADER("for (int i = 0; i < n; i++) sum += 1.0; y[lane] = sum;"), 1},
    {SHADER("if (lane != 13u) return; for (int i = 0; i < n; i++) sum += 1.0;"
            "y[lane] = sum; if (sum > 0.0) return; y[0] = 1.0;"),
     1},
    {SHADER("for (int i = 0; i < (lane == 13u ? n : 2); i++) sum += 1.0; y[lane] = sum;"), 1},
    {SHADER("for (int i = 0;; i++) { y[lane] = sum; if (i == n) return; sum += 1.0; }"), 1},
    {SHADER("for (int i = 0; i < n; i++) { tile[lane] = sum + 1.0; barrier();"
            "sum = tile[31u - lane]; barrier(); } y[lane] = sum;"),
     1},
    {SHADER("for (int i = 0; i < n; i++) for (int j = 0; j < 2 + (n >> 30); j++) sum += 0.5;"
            "y[lane] = sum;"),
     4},
    {SHADER("for (int i = 0; i < n; i++) sum += 0.5; barrier();"
            "for (int i = 0; i < n; i++) sum += 0.5; y[lane] = sum;"),
     2},
};

static bool is_cut_short(device *dev, const char *code, int steps) {
    rig_outcome outcome = rig_run(dev, rig_source(code), RIG_ARGS(RIG_INT(steps)));
    assert_int_equal(outcome.info.watches_loops, dev->info.loop_cap != 0);
    assert_int_equal(outcome.info.param_count, 2);
    assert_int_equal(outcome.batch.cut_short, outcome.y[13] != (float)steps);
    return outcome.batch.cut_short;
}

static int cap_of(const device *dev) {
    return dev->info.loop_cap ? (int)dev->info.loop_cap : 65535;
}

static void test_both_sides_of_the_cap(void **state) {
    device *dev = *state;
    for (size_t i = 0; i < COUNT_OF(COUNTERS); i++) {
        int steps = cap_of(dev) / COUNTERS[i].passes;
        assert_int_equal(is_cut_short(dev, COUNTERS[i].code, steps + 8), dev->info.loop_cap != 0);
        assert_false(is_cut_short(dev, COUNTERS[i].code, steps - 8));
    }
}

static void test_no_wrong_count_goes_unreported(void **state) {
    for (int steps = cap_of(*state) - 6; steps <= cap_of(*state) + 2; steps++) {
        rig_outcome outcome =
            rig_run(*state, rig_source(COUNTERS[0].code), RIG_ARGS(RIG_INT(steps)));
        assert_true(outcome.y[13] == (float)steps || outcome.batch.cut_short);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_sides_of_the_cap),
        cmocka_unit_test(test_no_wrong_count_goes_unreported),
    };
    return cmocka_run_group_tests_name("vulkan", tests, rig_open_vulkan, rig_close) +
           cmocka_run_group_tests_name("opengl", tests, rig_open_opengl, rig_close);
}
