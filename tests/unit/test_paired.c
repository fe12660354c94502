/* The statistics of `run --against`, on made-up samples. */
#include "base/stats.h"
#include "harness/analysis/comparison.h"
#include "harness/analysis/paired.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum { SAMPLES = 7 };

static stored_result *no_rounds(arena *pool) {
    stored_result *row = stored_result_new(pool);
    row->median_ns = 1e6;
    return row;
}

/* Its samples drift by a factor of two. A `cpu_ns` of 0 is a GPU's; any other, a busy CPU's. */
static void add_round(arena *pool, stored_result *row, double wall_ns, double cpu_ns) {
    sample_list samples = {0};
    for (int i = 0; i < SAMPLES; i++)
        ARENA_PUSH(pool, &samples, wall_ns * exp2((double)i / SAMPLES));
    ARENA_PUSH(pool, &row->samples, samples);
    ARENA_PUSH(pool, &row->rounds,
               (stored_round){.median_ns = wall_ns,
                              .cpu_ns = cpu_ns > 0 ? cpu_ns : NAN,
                              .waited = cpu_ns > 0 ? 1 : NAN});
}

/* The second kernel takes `walls[i]` times the first one's time in round i, and `cpu` times its
 * processor time. The machine's pace differs from round to round. */
static paired_ratio compare(const double *walls, size_t count, double cpu) {
    arena pool = {0};
    stored_result *first = no_rounds(&pool), *second = no_rounds(&pool);
    for (size_t i = 0; i < count; i++) {
        double ns = 1e6 * (double)(1 + i % 3);
        add_round(&pool, first, ns, cpu > 0 ? ns : 0);
        add_round(&pool, second, ns * walls[i], ns * cpu);
    }
    paired_ratio found = paired_compare(first, second, 0.05, 0.01);
    arena_free(&pool);
    return found;
}

#define ROUNDS(...) (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))

static void expect(paired_ratio found, change verdict, bool decided) {
    assert_string_equal(CHANGE_NAMES[comparison_judge(found.ratio, 0.05)], CHANGE_NAMES[verdict]);
    assert_int_equal(found.decided, decided);
}

static void drift_that_both_share_cancels(void **state) {
    (void)state;
    expect(compare(ROUNDS(1.001, 0.999, 1), 0), CHANGE_SAME, true);
    expect(compare(ROUNDS(1.08, 1.081, 1.079), 0), CHANGE_SLOWER, true);
    expect(compare(ROUNDS(0.5, 0.5, 0.5), 0), CHANGE_FASTER, true);
}

static void rounds_that_disagree_ask_for_more(void **state) {
    (void)state;
    expect(compare(ROUNDS(0.95, 1.1, 1), 0), CHANGE_INCONCLUSIVE, false);
    expect(compare(ROUNDS(1, 2.3, 1), 0), CHANGE_UNDECIDED, false);
    expect(compare(ROUNDS(1, 2.3, 1, 1, 1), 0), CHANGE_SAME, true);
    expect(compare(ROUNDS(1.15, 0.5, 1.15, 1.15, 1.15), 0), CHANGE_SLOWER, true);
}

static void processor_time_decides_where_wall_time_cannot(void **state) {
    (void)state;
    paired_ratio found = compare(ROUNDS(0.6, 1.7, 1.2, 0.8, 1.5, 1.1), 1.15);
    expect(found, CHANGE_SLOWER, true);
    assert_true(found.ratio.by_cpu_time);
}

static void processor_time_neither_hides_sleep_nor_blames_threads(void **state) {
    (void)state;
    expect(compare(ROUNDS(2, 2.4, 2.2, 1.9, 2.1), 1), CHANGE_SLOWER, true);
    expect(compare(ROUNDS(1, 4, 2), 1), CHANGE_UNDECIDED, false);
    expect(compare(ROUNDS(0.5, 0.6, 0.55, 0.5, 0.6), 1.2), CHANGE_FASTER, true);
}

static void students_t_is_near_the_tables(void **state) {
    (void)state;
    assert_float_equal(stats_t_for(0.01, 4), 4.604, 0.03);
    assert_float_equal(stats_t_for(0.01, 20), 2.845, 0.01);
    assert_float_equal(stats_t_for(0.001, 10), 4.587, 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drift_that_both_share_cancels),
        cmocka_unit_test(rounds_that_disagree_ask_for_more),
        cmocka_unit_test(processor_time_decides_where_wall_time_cannot),
        cmocka_unit_test(processor_time_neither_hides_sleep_nor_blames_threads),
        cmocka_unit_test(students_t_is_near_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
