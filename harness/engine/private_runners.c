/* The several workers of one device. */
#include "harness/engine/runner.h"

#include "base/host.h"

#include <signal.h>
#include <string.h>

enum { RELEASE_SECONDS = 120, LEAST_FREE_BYTES = 1 << 30 };

static bool runs_in_python(const kernel *k) {
    return LANGUAGES[k->source.language].form == FORM_PYTHON_TEXT && worker_library();
}

static runner *add_private_runner(runner *on, const kernel *k, const kernel *owner) {
    runner *own = runner_new(on->info.backend, on->info.index, on->options, on->tool);
    own->info = on->info;
    own->keeps_times = on->keeps_times;
    own->options.hosts_python = k->source.language == LANGUAGE_PYTHON;
    own->options.hosts_sycl = k->source.language == LANGUAGE_SYCL;
    own->parent = on;
    own->owner = owner;
    own->worker.tree = k->source.tree;
    own->worker.read_log = k->read_log;
    own->worker.is_in_python = runs_in_python(k);
    ARRAY_PUSH(&on->private_runners, own);
    return own;
}

runner *runner_for_kernel(runner *on, const kernel *k) {
    on = runner_of_device(on);
    if (!runs_in_python(k) && (k->builtin || !language_is_host(k->source.language)))
        return on;
    const kernel *owner = k->builtin ? NULL : k->origin ? k->origin : k;
    for (size_t i = 0; i < on->private_runners.count; i++)
        if (on->private_runners.items[i]->owner == owner)
            return on->private_runners.items[i];
    return add_private_runner(on, k, owner);
}

runner *runner_for_builds(runner *on, const kernel *k, digest builds) {
    runner *own = runner_for_kernel(on, k);
    on = runner_of_device(on);
    for (size_t i = 0; i < on->private_runners.count; i++) {
        runner *each = on->private_runners.items[i];
        if (each->owner == own->owner && digest_equal(each->builds, builds))
            return each;
    }
    if (!digest_equal(own->builds, (digest){0}))
        own = add_private_runner(on, k, own->owner);
    own->builds = builds;
    return own;
}

size_t runner_count_functions(runner *on, const kernel *k) {
    const runner *first = runner_for_kernel(on, k);
    size_t count = first->functions.count;
    for (size_t i = 0; first->parent && i < first->parent->private_runners.count; i++) {
        const runner *each = first->parent->private_runners.items[i];
        count += each != first && each->owner == first->owner ? each->functions.count : 0;
    }
    return count;
}

runner *runner_other_width(runner *on) {
    if (!on->other_width)
        on->other_width = runner_new(on->info.backend, !on->info.index, on->options, NULL);
    return on->other_width;
}

/* The device's own runner for 0, then the private ones, then NULL. */
static runner *nth_runner(runner *on, size_t n) {
    on = runner_of_device(on);
    return !n ? on : n <= on->private_runners.count ? on->private_runners.items[n - 1] : NULL;
}

void runner_make_room(runner *on) {
    bool is_crowded = nth_runner(on, 2) && host_available_memory() < LEAST_FREE_BYTES;
    runner *other;
    for (size_t i = 0; (other = nth_runner(on, i)); i++) {
        tl_error lost; /* then its memory is free too */
        if (other == on)
            continue;
        if (other->holds_much) {
            runner_call(other, REQUEST_RELEASE, NULL, 0, RELEASE_SECONDS, NULL, 0, &lost);
            shared_memory_free(&other->outputs);
            memset(other->mapped, 0, sizeof(other->mapped));
            other->holds_much = false;
        }
        if (is_crowded && other->parent)
            runner_stop(other, false);
    }
}

static void signal_worker(const runner *on, int which) {
    if (on->worker.pid)
        kill(-on->worker.pid, which);
}

void runner_pause_others(runner *on) {
    const runner *each;
    for (size_t i = 0; nth_runner(on, 1) && (each = nth_runner(on, i)); i++)
        signal_worker(each, each == on ? SIGCONT : SIGSTOP);
}

void runner_wake_all(runner *on) {
    const runner *each;
    for (size_t i = 0; nth_runner(on, 1) && (each = nth_runner(on, i)); i++)
        signal_worker(each, SIGCONT);
}

void runner_stop_all(runner *on) {
    runner *each;
    for (size_t i = 0; (each = nth_runner(on, i)); i++)
        runner_stop(each, false);
}
