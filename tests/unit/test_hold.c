#include "backends/shared/host/hold.h"

#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static sem_t releases;

static void release(void *context) {
    sem_post(context);
}

static void a_hold_lets_go_once_when_it_ends(void **state) {
    (void)state;
    hold_record record = {.broken = 1};
    hold held = {release, &releases, &record};
    assert_true(hold_begin(&held));
    assert_int_not_equal(sem_trywait(&releases), 0);
    assert_true(hold_end(&held));
    assert_int_equal(sem_trywait(&releases), 0);
    assert_int_not_equal(sem_trywait(&releases), 0);
    assert_int_equal(record.broken, 0);
}

static void a_caller_that_waits_for_the_queue_is_freed_and_then_no_longer_held(void **state) {
    (void)state;
    hold_record record = {0};
    hold held = {release, &releases, &record};
    for (int i = 0; i < MOST_BROKEN_HOLDS; i++) {
        assert_true(hold_begin(&held));
        assert_int_equal(sem_wait(&releases), 0);
        assert_false(hold_end(&held));
        assert_int_not_equal(sem_trywait(&releases), 0);
    }
    assert_false(hold_begin(&held));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hold_lets_go_once_when_it_ends),
        cmocka_unit_test(a_caller_that_waits_for_the_queue_is_freed_and_then_no_longer_held),
    };
    return sem_init(&releases, 0, 0) || cmocka_run_group_tests(tests, NULL, NULL);
}
