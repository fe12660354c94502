/* What is known of cards that no API tells. */
#include "backends/shared/cards/cards.h"
#include "tests/unit/support/building.h"

static void reads_the_timeout_of_amdgpu(void **state) {
    (void)state;
    static const struct {
        const char *parameter, *release;
        double graphics, compute;
    } ROWS[] = {
        {"\n", "6.1.0-18-amd64", 10, 60},      {"", "7.0.0-31-generic", 2, 2},
        {"20000\n", "6.8.0", 20, 60},          {"20000\n", "7.0.0", 20, 20},
        {"500,90000,1,1\n", "7.1.5", 0.5, 90}, {"0,-1\n", "5.15.0", 10, 0},
    };
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        const char *parameter = ROWS[i].parameter, *release = ROWS[i].release;
        assert_true(amdgpu_watchdog_s(parameter, release, QUEUE_GRAPHICS) == ROWS[i].graphics);
        assert_true(amdgpu_watchdog_s(parameter, release, QUEUE_COMPUTE) == ROWS[i].compute);
    }
}

static int64_t cache_mib(const char *arch, int64_t memory_gib) {
    device_info info = {.cache = 4 << 20, .memory = memory_gib << 30};
    amd_add_last_cache(arch, &info);
    return info.cache >> 20;
}

static void knows_the_last_cache_of_amd_cards(void **state) {
    (void)state;
    assert_int_equal(cache_mib("gfx942:sramecc+:xnack-", 192), 256);
    assert_int_equal(cache_mib("gfx950", 288), 256);
    assert_int_equal(cache_mib("gfx90a", 64), 4);
    assert_int_equal(cache_mib("gfx1010", 16), 4);
    assert_int_equal(cache_mib("gfx1030", 16), 128);
    assert_int_equal(cache_mib("", 24), 128);
    assert_int_equal(cache_mib("gfx1103", 2), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_the_timeout_of_amdgpu),
                                       cmocka_unit_test(knows_the_last_cache_of_amd_cards)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
