#include "base/clock.h"
#include "harness/worker/card_lock.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

enum { SHARERS = 4, HOLD_US = 20000 };
static const double PATIENCE_NS = 120e9;
static const device_info CARD = {.uuid = {'t', 'e', 's', 't'}};
static atomic_int holders, turns, quitters;
static atomic_bool is_over;

/* Together these never leave the card free. */
static void *share(void *unused) {
    double began = clock_ns();
    while (!is_over && clock_ns() - began < PATIENCE_NS) {
        card_lock lock = card_lock_take(&CARD, CARD_SHARED);
        holders++;
        usleep(HOLD_US + 3000 * (turns++ % SHARERS));
        holders--;
        card_lock_release(lock);
    }
    quitters++;
    return unused;
}

static void a_timing_is_not_starved_by_checks(void **state) {
    (void)state;
    pthread_t sharers[SHARERS];
    for (int i = 0; i < SHARERS; i++)
        assert_int_equal(pthread_create(&sharers[i], NULL, share, NULL), 0);
    while (turns < 2 * SHARERS)
        usleep(HOLD_US);
    card_lock lock = card_lock_take(&CARD, CARD_ALONE);
    int others = holders, gone = quitters;
    is_over = true;
    card_lock_release(lock);
    for (int i = 0; i < SHARERS; i++)
        pthread_join(sharers[i], NULL);
    assert_int_equal(others, 0);
    assert_int_equal(gone, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_timing_is_not_starved_by_checks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
