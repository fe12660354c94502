/* Timing again on a disturbed CPU. The times are made up: this file stands in for the sampler. */
#include "base/file.h"
#include "harness/engine/calm.h"
#include "harness/worker/sensors.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Each try takes the next pace that the test has queued; a negative one is a failure. */
size_t trials_time_next(trial **trials, size_t count) {
    int pace = mock_type(int);
    for (size_t i = 0; i < count; i++) {
        trials[i]->r.status = pace < 0 ? STATUS_FAIL : STATUS_PASS;
        trials[i]->r.time = (timing){.count = 1, .samples = {10.0 * pace}, .pace_ns = pace};
    }
    return count;
}

/* A disturbance that ends while the harness watches. */
double sensors_pace_ns(void) {
    static int calls;
    return calls++ < 100 ? 80 : 60;
}

static result time_at(const int *paces, size_t count, double waited_ns) {
    trial one = {0}, *list = &one;
    for (size_t i = 0; i < count; i++)
        will_return(trials_time_next, paces[i]);
    calm_search search;
    tl_error err;
    assert_true(calm_begin(&search, &err));
    search.waited_ns = waited_ns;
    assert_int_equal(calm_time_next(&search, &list, 1), 1);
    return one.r;
}

#define PACES(...) (const int[]){__VA_ARGS__}, COUNT_OF(((const int[]){__VA_ARGS__}))

static void a_disturbed_time_is_taken_again(void **state) {
    (void)state;
    arena pool = {0};
    tl_error err;
    const char *cache = folder_create_temporary(&pool, &err);
    setenv("TLBENCH_CACHE", cache, 1);
    unsetenv("TLBENCH_PATIENCE");
    assert_float_equal(time_at(PACES(80, 62), 0).time.samples[0], 620, 0); /* the cache is empty */
    assert_float_equal(time_at(PACES(50), 0).time.samples[0], 500, 0);
    assert_float_equal(time_at(PACES(80, 90, 70, 55), 0).time.samples[0], 550, 0);
    assert_float_equal(time_at(PACES(80), 1e12).time.samples[0], 800, 0); /* out of patience */
    assert_int_equal(time_at(PACES(80, -1), 0).status, STATUS_FAIL);
    setenv("TLBENCH_PATIENCE", "0", 1);
    assert_float_equal(time_at(PACES(80), 0).time.samples[0], 800, 0);
    folder_remove(cache);
    arena_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_disturbed_time_is_taken_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
