#include "harness/worker/probe_kernel.h"

#include "base/embedded.h"
#include "base/pcg.h"

#include <stdio.h>
#include <stdlib.h>

enum { ONE_QUARTER = 0x3E800000, FRACTION_BITS = 0x7FFFFF, RANDOM_BYTES = 1 << 20 };
enum { MOST_SECONDS = 60 }; /* for a batch, which takes milliseconds where the driver works */

bool probe_build(device *dev, const char *file_name, dtype type, uint32_t threads,
                 probe_kernel *out, tl_error *err) {
    char path[64];
    snprintf(path, sizeof(path), "harness/worker/probe_kernels/%s", file_name);
    const embedded_file *file = embedded_find(path);
    if (!file)
        return error_set(err, "the binary lacks %s", path);
    kernel_source source = {.path = file->path,
                            .text = file->data,
                            .size = (size_t)(file->end - file->data),
                            .dtype = type,
                            .local = {threads, 1, 1},
                            .cacheable = true};
    language_of_path(path, &source.language);
    digest_add_string(&source.key, file->data);
    function_info *info = xmalloc(sizeof(*info));
    text log = {0};
    *out = (probe_kernel){.function = device_build(dev, &source, info, &log, err),
                          .threads = threads,
                          .on_host = language_is_host(source.language)};
    text_free(&log);
    free(info);
    return out->function || error_prefix(err, "%s", path);
}

void probe_set_args(probe_kernel *k, buffer_range from, buffer_range to, size_t count) {
    k->args[0] = (launch_arg){ARG_BUFFER, .range = from};
    k->args[1] = (launch_arg){ARG_BUFFER, .range = to};
    k->args[2] = (launch_arg){ARG_I32, .i32 = (int32_t)count};
}

command probe_command(const probe_kernel *k, uint64_t groups) {
    static const tlbench_shape UNREAD[COUNT_OF(k->args)];
    return (command){.kind = COMMAND_LAUNCH,
                     .launch = {.function = k->function,
                                .groups = {groups, 1, 1},
                                .local = {k->threads, 1, 1},
                                .args = k->args,
                                .arg_count = COUNT_OF(k->args),
                                .shapes = k->on_host ? UNREAD : NULL}};
}

bool probe_fill(workbench *bench, buffer_range range, tl_error *err) {
    size_t filled = MIN(range.bytes, RANDOM_BYTES);
    uint32_t *words = xmalloc(filled);
    pcg random = pcg_seed(1, 1);
    for (size_t i = 0; i < filled / sizeof(*words); i++)
        words[i] = ONE_QUARTER | (uint32_t)(pcg_next(&random) & FRACTION_BITS);
    bool ok = bench->dev->api->write(bench->dev, (buffer_range){range.buffer, range.offset, filled},
                                     words, err);
    command_list doublings = {0};
    for (; filled < range.bytes; filled *= 2) {
        size_t more = MIN(filled, range.bytes - filled);
        ARRAY_PUSH(&doublings, (command){.kind = COMMAND_COPY,
                                         .copy = {.to = {range.buffer, range.offset + filled, more},
                                                  .from = {range.buffer, range.offset, more}}});
    }
    batch_result unused;
    ok = ok && (!doublings.count || bench_run(bench, &doublings, (batch_terms){0}, &unused, err));
    free(doublings.items);
    free(words);
    return ok;
}

bool probe_time(workbench *bench, const probe_kernel *k, uint64_t groups, size_t launches,
                double *samples, size_t count, tl_error *err) {
    command_list commands = {0};
    const batch_terms first = {.timeout_s = MOST_SECONDS};
    const batch_terms held = {
        .hold = true, .serial = bench_new_serials(bench, 1), .timeout_s = MOST_SECONDS};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        batch_result outcome;
        while (commands.count < launches)
            ARRAY_PUSH(&commands, probe_command(k, groups));
        /* A first launch may load or compile, which must not wait behind a hold. */
        ok = bench_run(bench, &commands, i ? held : first, &outcome, err);
        samples[i] = outcome.elapsed_ns / (double)launches;
    }
    free(commands.items);
    return ok;
}
