#include "harness/engine/run_start.h"

#include "base/file.h"
#include "base/host.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

/* The value on the first line that starts with `key`, without its separator and quotes; or "". */
static const char *listed_value(arena *pool, const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    char line[256];
    const char *value = NULL;
    while (file && !value && fgets(line, sizeof(line), file)) {
        if (!string_starts_with(line, key))
            continue;
        char *start = line + strlen(key);
        start += strspn(start, " \t:=\"");
        start[strcspn(start, "\"\n")] = '\0';
        value = arena_string(pool, start);
    }
    if (file)
        fclose(file);
    return value ? value : "";
}

static stored_system describe_system(arena *pool) {
    struct utsname names;
    bool named = uname(&names) == 0;
#ifdef __clang__
    const char *compiler = __VERSION__;
#else
    const char *compiler = "gcc " __VERSION__;
#endif
    return (stored_system){.os = listed_value(pool, "/etc/os-release", "PRETTY_NAME"),
                           .linux = named ? arena_string(pool, names.release) : "",
                           .machine = named ? arena_string(pool, names.machine) : "",
                           .processor = listed_value(pool, "/proc/cpuinfo", "model name"),
                           .built_with = compiler};
}

static stored_settings describe_settings(arena *pool, const run_settings *s,
                                         const device_set *devices) {
    stored_settings stored = {.timed = s->timed,
                              .cache = s->hot ? CACHE_MODE_HOT : CACHE_MODE_COLD,
                              .repeat = s->rounds,
                              .large = s->large,
                              .timeout_s = s->timeout_s > 0 ? s->timeout_s : NAN,
                              .parts = s->parts};
    FOR_EACH (on, devices->runners)
        if (!on->tool)
            ARENA_PUSH(pool, &stored.devices, on->id);
    return stored;
}

static const char *or_empty(const char *string) {
    return string ? string : "";
}

const stored_run *run_start_describe(arena *pool, const run_settings *settings,
                                     const device_set *devices) {
    stored_run *run = stored_run_new(pool);
    run->kind = settings->kind;
    run->command = settings->command;
    run->folder = path_folder(pool, path_absolute(pool, "file"));
    run->host = host_name(pool);
    run->git_commit = or_empty(host_git_commit(pool));
    run->label = or_empty(settings->label);
    run->plan_hash = or_empty(settings->plan_hash);
    run->process = or_empty(host_process(pool));
    run->seed = (int64_t)settings->seed;
    run->strict = settings->strict;
    run->system = describe_system(pool);
    run->settings = describe_settings(pool, settings, devices);
    for (char *const *word = settings->arguments; word && *word; word++)
        ARENA_PUSH(pool, &run->arguments, *word);
    if (settings->shard.count) {
        run->shard = settings->shard.number;
        run->shard_count = settings->shard.count;
        run->shard_set = arena_string(pool, digest_hex(settings->shard.set).hex);
    }
    return run;
}
