/* Choosing a context, on a card whose contexts have the gaps that each test lists. */
#include "harness/worker/context_choice.h"
#include "tests/unit/support/building.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST = 1800, MIDDLE = 1900, MOST = 2000, UNSTEADY = -1, UNOPENABLE = -2 };

static const backend CARD;
static struct {
    device_info info;
    int gaps[8]; /* repeated without end */
    size_t gap_count, opened, alive, batches;
    double round_ns;
} card;
static tl_error err;

static int current_gap(void) {
    return card.gaps[(card.opened - 1) % card.gap_count];
}

static device *open_card(int index, const open_options *options, tl_error *problem) {
    (void)index, (void)options;
    card.opened++;
    if (current_gap() == UNOPENABLE)
        return error_set(problem, "no context"), NULL;
    assert_int_equal(card.alive++, 0);
    device *dev = xmalloc(sizeof(*dev));
    *dev = (device){.api = &CARD, .info = card.info};
    return dev;
}

static void close_card(device *dev) {
    card.alive--;
    free(dev);
}

static device_buffer *allocate(device *dev, size_t bytes, tl_error *problem) {
    (void)dev, (void)problem;
    return xmalloc(bytes);
}

static void release(device *dev, device_buffer *buffer) {
    (void)dev;
    free(buffer);
}

static device_function *build(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *problem) {
    (void)dev, (void)source, (void)info, (void)log, (void)problem;
    return xmalloc(1);
}

static void unload(device *dev, device_function *function) {
    (void)dev;
    free(function);
}

static bool run(device *dev, const batch *work, batch_result *result, tl_error *problem) {
    (void)dev, (void)problem;
    double gap_ns =
        current_gap() == UNSTEADY ? 300.0 * (double)(++card.batches % 9) : current_gap();
    double work_ns = card.round_ns * work->commands[0].launch.args[2].i32;
    result->elapsed_ns = (double)work->count * (gap_ns + work_ns);
    return true;
}

static const backend CARD = {.name = "card",
                             .open = open_card,
                             .close = close_card,
                             .allocate = allocate,
                             .release = release,
                             .build = build,
                             .unload = unload,
                             .run = run};

static int new_card(void **state) {
    (void)state;
    card.info.uuid[0]++;
    card.info.languages = LANGUAGE_BIT(LANGUAGE_PORTABLE);
    card.info.dialect_target = LANGUAGE_OPENCL;
    card.info.max_buffer = 1 << 20;
    card.round_ns = 2;
    return 0;
}

/* The gap of the context that a worker ends up with. */
static int choose(const int *gaps, size_t count) {
    memcpy(card.gaps, gaps, count * sizeof(*gaps));
    card.gap_count = count;
    card.opened = 0;
    device *dev = context_choose(open_card(0, NULL, &err), NULL, &err);
    if (dev)
        close_card(dev);
    assert_int_equal(card.alive, 0);
    assert_int_equal(dev == NULL, current_gap() == UNOPENABLE);
    return current_gap();
}
#define CHOOSE(...) choose((const int[]){__VA_ARGS__}, COUNT_OF(((const int[]){__VA_ARGS__})))

static void the_least_gap_is_found_and_then_known(void **state) {
    (void)state;
    assert_int_equal(CHOOSE(MOST, MIDDLE, LEAST, MOST, MIDDLE), LEAST);
    assert_int_equal(CHOOSE(MIDDLE, UNSTEADY, MOST, LEAST + 20, LEAST), LEAST + 20);
    assert_int_equal(card.opened, 4);
}

static void equal_contexts_cost_only_the_first_worker(void **state) {
    (void)state;
    CHOOSE(MIDDLE);
    assert_true(card.opened > 1);
    card.round_ns = 3; /* at another clock */
    CHOOSE(MIDDLE);
    assert_int_equal(card.opened, 1);
}

static void the_known_gap_follows_the_machine(void **state) {
    (void)state;
    CHOOSE(MIDDLE);
    assert_int_equal(CHOOSE(LEAST), LEAST);
    assert_int_equal(CHOOSE(MIDDLE, LEAST), LEAST);
    assert_int_equal(CHOOSE(MIDDLE, MOST), MIDDLE);
    assert_in_range(card.opened, 2, 30);
    CHOOSE(MIDDLE);
    assert_int_equal(card.opened, 1);
}

static void a_busy_card_is_taken_as_it_is_and_teaches_nothing(void **state) {
    (void)state;
    CHOOSE(LEAST);
    CHOOSE(UNSTEADY);
    assert_in_range(card.opened, 1, 3);
    assert_int_equal(CHOOSE(MIDDLE, LEAST), LEAST);
    assert_int_equal(card.opened, 2);
}

static void a_failure_to_open_again_is_reported(void **state) {
    (void)state;
    assert_int_equal(CHOOSE(MOST, UNOPENABLE), UNOPENABLE);
    assert_string_equal(err.message, "no context");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_least_gap_is_found_and_then_known, new_card),
        cmocka_unit_test_setup(equal_contexts_cost_only_the_first_worker, new_card),
        cmocka_unit_test_setup(the_known_gap_follows_the_machine, new_card),
        cmocka_unit_test_setup(a_busy_card_is_taken_as_it_is_and_teaches_nothing, new_card),
        cmocka_unit_test_setup(a_failure_to_open_again_is_reported, new_card),
    };
    return cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
}
