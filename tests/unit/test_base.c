#include "base/cache.h"
#include "base/dtype.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/pcg.h"
#include "base/process.h"
#include "base/stats.h"

#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

/* numpy.random.PCG64(42): its state, its increment, and random_raw(). */
static void pcg_matches_numpy(void **state) {
    (void)state;
    pcg generator = {(pcg_word)0xCEA44F6798798F2AULL << 64 | 0xACBC7C9D68860AC8ULL,
                     (pcg_word)0xFA505436C9A8416EULL << 64 | 0x66CAF2E28D25ABFFULL};
    pcg skipping = generator;
    assert_int_equal(pcg_next(&generator), 0xC621FBCD16D92688ULL);
    assert_int_equal(pcg_next(&generator), 0x705A5661A791FFC1ULL);
    pcg_advance(&skipping, 1000000007);
    assert_int_equal(pcg_next(&skipping), 0xB467B33F8BAB53D6ULL);
}

static void every_half_value_survives_a_round_trip(void **state) {
    (void)state;
    for (dtype type = DTYPE_F16; type <= DTYPE_BF16; type++) {
        for (uint32_t bits = 0; bits < 0x10000; bits++) {
            uint16_t half = (uint16_t)bits, back = 0;
            double value = dtype_get(type, &half, 0);
            dtype_store(type, &back, 0, 1, &value);
            assert_true(isnan(value) ? isnan(dtype_get(type, &back, 0)) : back == half);
        }
    }
    assert_true(dtype_get(DTYPE_F16, &(uint16_t){0x7BFF}, 0) == 65504);
    assert_true(dtype_get(DTYPE_F16, &(uint16_t){0x8001}, 0) == -0x1p-24);
    assert_true(dtype_get(DTYPE_BF16, &(uint16_t){0x3FC0}, 0) == 1.5);
}

static void halves_round_once_to_nearest_even(void **state) {
    (void)state;
    for (dtype type = DTYPE_F16; type <= DTYPE_BF16; type++) {
        for (uint16_t bits = 0; dtype_get(type, &bits, 0) < dtype_largest(type); bits++) {
            double low = dtype_get(type, &bits, 0),
                   high = dtype_get(type, &(uint16_t){bits + 1}, 0);
            double tie = (low + high) / 2;
            assert_true(dtype_round(type, tie) == (bits % 2 ? high : low));
            assert_true(dtype_round(type, nextafter(tie, 0)) == low);
            assert_true(dtype_round(type, nextafter(tie, INFINITY)) == high);
        }
    }
    assert_true(dtype_round(DTYPE_F16, 65519.9) == 65504);
    assert_true(dtype_round(DTYPE_F16, 65520) == INFINITY);
    assert_true(dtype_round(DTYPE_F16, -1e300) == -INFINITY);
}

static void count_visits(void *context, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
        ((int *)context)[i]++;
}

static void parallel_for_visits_each_index_once(void **state) {
    (void)state;
    enum { COUNT = 1009, ROUNDS = 300 };
    int visits[COUNT] = {0};
    for (int round = 1; round <= ROUNDS; round++)
        parallel_for(COUNT, round * 4, count_visits, visits);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(visits[i], ROUNDS);
}

typedef struct {
    pthread_t caller;
    atomic_int by_helpers;
    int while_spared;
} attendance;

/* The first range gives helpers time to come, lifts the limit, and waits for one. */
static void note_helpers(void *context, int64_t first, int64_t end) {
    attendance *seen = context;
    (void)end;
    seen->by_helpers += !pthread_equal(pthread_self(), seen->caller);
    if (first > 0)
        return;
    usleep(50000);
    seen->while_spared = seen->by_helpers;
    parallel_spare_cores(0);
    for (int waits = 0; !seen->by_helpers && waits < 60000; waits++)
        usleep(1000);
}

static void spared_threads_stay_out_until_they_are_let_in(void **state) {
    (void)state;
    attendance seen = {.caller = pthread_self()};
    parallel_spare_cores(parallel_thread_count());
    parallel_for(100, 1, note_helpers, &seen);
    assert_int_equal(seen.while_spared, 0);
    assert_true(seen.by_helpers > 0);
}

/* The tabled 95% interval of the median of 20 samples runs from the 6th to the 15th. */
static void the_median_has_its_textbook_interval(void **state) {
    (void)state;
    double samples[20];
    for (int i = 0; i < 20; i++)
        samples[i] = i * 7 % 20 + 1;
    sample_summary summary = stats_summarise(samples, 20);
    assert_true(summary.median == 10.5 && summary.minimum == 1);
    assert_true(summary.low == 6 && summary.high == 15);
    summary = stats_summarise(samples, 1);
    assert_true(summary.low == 1 && summary.high == 1 && summary.spread == 0);
}

static void a_corrupt_cache_entry_is_a_miss(void **state) {
    (void)state;
    arena pool = {0};
    tl_error err;
    text found = {0};
    digest key = {1, 2};
    const char *folder = folder_create_temporary(&pool, &err);
    setenv("TLBENCH_CACHE", folder, 1);
    assert_false(cache_get("test", key, &found));
    cache_put("test", key, "binary", 6);
    assert_true(cache_get("test", key, &found));
    assert_string_equal(found.data, "binary");
    char value[8] = "unset";
    assert_false(cache_get_value("test", key, value, 5));
    assert_string_equal(value, "unset");
    assert_true(cache_get_value("test", key, value, 6));
    assert_string_equal(value, "binary");
    const char *path = arena_format(&pool, "%s/test/%s", folder, digest_hex(key).hex);
    text_clear(&found);
    assert_true(file_read(path, 100, &found, &err));
    found.data[0] ^= 1;
    assert_true(file_write_atomic(path, found.data, found.length, 0600, &err));
    assert_false(cache_get("test", key, &found));
    folder_remove(folder);
    text_free(&found);
    arena_free(&pool);
}

static void a_child_gives_its_output_and_how_it_ended(void **state) {
    (void)state;
    text output = {0};
    tl_error err;
    int code = 0;
    assert_true(process_run((const char *[]){"sh", "-c", "echo a; echo b >&2; exit 7", NULL}, 60,
                            &output, &code, &err));
    assert_int_equal(code, 7);
    assert_string_equal(output.data, "a\nb\n");
    assert_false(process_run((const char *[]){"sleep", "60", NULL}, 0.05, &output, &code, &err));
    assert_false(
        process_run((const char *[]){"tlbench-no-such-program", NULL}, 60, &output, &code, &err));
    assert_int_equal(err.kind, ERROR_UNAVAILABLE);
    text_free(&output);
}

int main(void) {
    setenv("TLBENCH_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pcg_matches_numpy),
        cmocka_unit_test(every_half_value_survives_a_round_trip),
        cmocka_unit_test(halves_round_once_to_nearest_even),
        cmocka_unit_test(parallel_for_visits_each_index_once),
        cmocka_unit_test(spared_threads_stay_out_until_they_are_let_in),
        cmocka_unit_test(the_median_has_its_textbook_interval),
        cmocka_unit_test(a_corrupt_cache_entry_is_a_miss),
        cmocka_unit_test(a_child_gives_its_output_and_how_it_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
