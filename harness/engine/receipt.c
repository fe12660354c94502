#include "harness/engine/receipt.h"

#include "base/file.h"
#include "base/host.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

/* The value on the first line that starts with `key`, without its separator and quotes; or null. */
static json_t *listed_value(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    char line[256];
    json_t *value = NULL;
    while (file && !value && fgets(line, sizeof(line), file)) {
        if (!string_starts_with(line, key))
            continue;
        char *start = line + strlen(key);
        start += strspn(start, " \t:=\"");
        start[strcspn(start, "\"\n")] = '\0';
        value = json_text(start);
    }
    if (file)
        fclose(file);
    return value ? value : json_null();
}

static json_t *describe_system(void) {
    struct utsname names;
    bool named = uname(&names) == 0;
#ifdef __clang__
    const char *compiler = __VERSION__;
#else
    const char *compiler = "gcc " __VERSION__;
#endif
    return json_pack("{so so so so so}", "os", listed_value("/etc/os-release", "PRETTY_NAME"),
                     "linux", json_text(named ? names.release : NULL), "machine",
                     json_text(named ? names.machine : NULL), "processor",
                     listed_value("/proc/cpuinfo", "model name"), "built_with",
                     json_text(compiler));
}

static json_t *describe_settings(const run_settings *s, const device_set *devices) {
    json_t *opened = json_array();
    for (size_t i = 0; i < devices->runners.count; i++)
        if (!devices->runners.items[i]->tool)
            json_array_append_new(opened, json_text(devices->runners.items[i]->id));
    return json_pack("{sb ss sI sb so so}", "timed", s->timed, "cache", s->hot ? "hot" : "cold",
                     "repeat", (json_int_t)s->rounds, "large", s->large, "timeout_s",
                     s->timeout_s > 0 ? json_real(s->timeout_s) : json_null(), "devices", opened);
}

run_record receipt_make(arena *pool, const run_settings *settings, const device_set *devices) {
    return (run_record){.kind = settings->kind,
                        .command = settings->command,
                        .folder = path_folder(pool, path_absolute(pool, "file")),
                        .host = host_name(pool),
                        .git_commit = host_git_commit(pool),
                        .label = settings->label,
                        .plan_hash = settings->plan_hash,
                        .arguments = settings->arguments,
                        .process = host_process(pool),
                        .seed = settings->seed,
                        .strict = settings->strict,
                        .system = describe_system(),
                        .settings = describe_settings(settings, devices),
                        .shard = settings->shard.number,
                        .shard_count = settings->shard.count,
                        .shard_set = arena_string(pool, digest_hex(settings->shard.set).hex)};
}
