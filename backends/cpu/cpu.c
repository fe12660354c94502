/* The cpu backend: host memory and host functions. Those inside the binary need no compiler. */
#include "backends/cpu/builtin.h"
#include "backends/shared/host/host.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/host.h"
#include "base/parallel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CPU_LANGUAGES =
        PLAIN_HOST_LANGUAGES | LANGUAGE_BIT(LANGUAGE_PYTHON) | LANGUAGE_BIT(LANGUAGE_FUTHARK)
};

typedef struct {
    char *data;
    size_t bytes;
} cpu_buffer;

static int best_level(void) {
    return host_uses_avx2() ? CPU_LEVEL_AVX2 : CPU_LEVEL_BASE;
}

static void read_model_name(char *name, size_t size) {
    text all = {0};
    arena pool = {0};
    tl_error ignored;
    file_read_start("/proc/cpuinfo", 1 << 16, &all, &ignored);
    const char *line = strstr(text_string(&all), "model name");
    const char *value = line ? strchr(line, ':') : NULL;
    string_copy(name, size,
                value ? string_trim(&pool, value + 1, strcspn(value + 1, "\n")) : "host processor");
    text_free(&all);
    arena_free(&pool);
}

static device_info describe(void) {
    int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    device_info info = {
        .backend = "cpu",
        .on_cpu = true,
        .languages = CPU_LANGUAGES,
        .has_f64 = true,
        .has_narrow_storage = true,
        .has_pointers = true,
        .compute_units = parallel_thread_count(),
        .max_local = 1,
        .max_local_size = {1, 1, 1},
        .max_groups = {1, 1, 1},
        .max_range = memory,
        .max_buffer = memory,
        .memory = memory,
        .cache = MAX(sysconf(_SC_LEVEL3_CACHE_SIZE), 0),
        .offset_align = 1,
    };
    read_model_name(info.name, sizeof(info.name));
    string_copy(info.arch, sizeof(info.arch), best_level() == CPU_LEVEL_AVX2 ? "avx2" : "base");
    string_copy(info.driver, sizeof(info.driver), "built in");
    string_copy(info.compiler, sizeof(info.compiler), "cc " __VERSION__);
    return info;
}

static bool cpu_enumerate(const open_options *options, device_info *devices, size_t *count,
                          tl_error *err) {
    (void)options, (void)err;
    devices[0] = describe();
    *count = 1;
    return true;
}

extern const backend cpu_backend;

static device *cpu_open(int index, const open_options *options, tl_error *err) {
    (void)options;
    if (index != 0) {
        error_set_kind(err, ERROR_UNAVAILABLE, "there is no device cpu:%d", index);
        return NULL;
    }
    device *dev = xmalloc(sizeof(*dev));
    *dev = (device){.api = &cpu_backend, .info = describe()};
    return dev;
}

static void cpu_close(device *dev) {
    free(dev);
}

static device_buffer *cpu_allocate(device *dev, size_t bytes, tl_error *err) {
    (void)dev;
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        error_set_kind(err, ERROR_NO_MEMORY, "cannot allocate %zu MiB: %s", bytes >> 20,
                       strerror(errno));
        return NULL;
    }
    madvise(data, bytes, MADV_HUGEPAGE); /* only a hint */
    cpu_buffer *buffer = xmalloc(sizeof(*buffer));
    *buffer = (cpu_buffer){data, bytes};
    return (device_buffer *)buffer;
}

static void cpu_release(device *dev, device_buffer *handle) {
    (void)dev;
    cpu_buffer *buffer = (cpu_buffer *)handle;
    if (buffer)
        munmap(buffer->data, buffer->bytes);
    free(buffer);
}

static char *address(buffer_range range) {
    return ((cpu_buffer *)range.buffer)->data + range.offset;
}

static bool cpu_write(device *dev, buffer_range to, const void *from, tl_error *err) {
    (void)dev, (void)err;
    memcpy(address(to), from, to.bytes);
    return true;
}

static bool cpu_read(device *dev, buffer_range from, void *to, tl_error *err) {
    (void)dev, (void)err;
    memcpy(to, address(from), from.bytes);
    return true;
}

static device_function *cpu_build(device *dev, const kernel_source *source, function_info *info,
                                  text *log, tl_error *err) {
    /* A user's file may have the path of a built-in one, but then it has an entry. */
    for (const cpu_builtin *kernel = CPU_BUILTINS; kernel->path && !source->entry; kernel++) {
        if (!string_equal(kernel->path, source->path))
            continue;
        string_copy(info->entry, sizeof(info->entry), path_name(source->path));
        return host_wrap(kernel->function[best_level()], source->dtype);
    }
    return host_build(&dev->info, source, NULL, info, log, err);
}

static void cpu_unload(device *dev, device_function *function) {
    (void)dev;
    free(function);
}

static void *pointer_of(buffer_range range, tl_error *err) {
    (void)err;
    return address(range);
}

static const patch_makers MAKERS = {.pointer_of = pointer_of};

static bool cpu_write_block(device *dev, buffer_range to, const arg_block *block, tl_error *err) {
    block_room room = {.used = 0};
    const void *bytes = block_finish(block, &MAKERS, &room, err);
    return bytes && cpu_write(dev, to, bytes, err);
}

static void fill_words(buffer_range range, uint32_t word) {
    uint32_t *words = (uint32_t *)address(range);
    for (size_t i = 0; i < range.bytes / sizeof(word); i++)
        words[i] = word;
}

static bool cpu_run(device *dev, const batch *work, batch_result *result, tl_error *err) {
    double start = clock_ns();
    for (size_t i = 0; i < work->count; i++) {
        const command *step = &work->commands[i];
        if (i == work->first_timed)
            start = clock_ns();
        if (step->kind == COMMAND_FILL)
            fill_words(step->fill.range, step->fill.word);
        else if (step->kind == COMMAND_COPY)
            memcpy(address(step->copy.to), address(step->copy.from), step->copy.to.bytes);
        else if (!host_call(dev, &step->launch, &MAKERS, NULL, err))
            return false;
    }
    /* There is no queue, so there is no queueing to keep out of the time. */
    *result = (batch_result){.elapsed_ns = clock_ns() - start, .held = work->hold};
    return host_finish(work, err);
}

/* Every machine has this device, so `doctor` names Futhark's compiler here for all that use it. */
static void cpu_advise(const tl_error *problem, text *advice) {
    (void)problem;
    arena pool = {0};
    futhark_compiler compiler;
    tl_error why;
    if (futhark_find(&pool, &compiler, &why))
        text_printf(advice, ".fut files are compiled by Futhark %s, %s\n", compiler.version,
                    compiler.path);
    else
        text_printf(advice, ".fut files are skipped: %s\n", why.message);
    arena_free(&pool);
}

const backend cpu_backend = {
    .name = "cpu",
    .languages = CPU_LANGUAGES,
    .enumerate = cpu_enumerate,
    .open = cpu_open,
    .close = cpu_close,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .write = cpu_write,
    .read = cpu_read,
    .write_block = cpu_write_block,
    .build = cpu_build,
    .unload = cpu_unload,
    .run = cpu_run,
    .advise = cpu_advise,
};
