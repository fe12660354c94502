/* From a .fut file to a kernel. */
#include "backends/shared/futhark/parts.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *backend;
    const char *name;       /* Futhark's */
    const char *options[4]; /* of the C compiler. Only on the cpu does that code do the work */
    const char *driver;     /* a library that only a machine with the device has, or NULL */
} futhark_target;

static const futhark_target TARGETS[] = {
    {"cpu", "multicore", {"-O3"}, NULL},
    {"opencl", "opencl", {"-O1"}, "-l:libOpenCL.so.1"},
    {"cuda", "cuda", {"-O1", "-lnvrtc", "-lcudart"}, "-l:libcuda.so.1"},
};

/* The standard is Futhark's own choice. With -fwhole-program, GCC compiles only what is called. */
static const char *const COMMON_OPTIONS[] = {"-std=c99", "-w", "-pthread", "-fvisibility=hidden",
                                             "-fwhole-program"};

static const futhark_target *find_target(const device_info *info, tl_error *err) {
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        if (string_equal(TARGETS[i].backend, info->backend))
            return &TARGETS[i];
    error_record(err, ERROR_UNAVAILABLE, "Futhark does not run on %s", info->backend);
    return NULL;
}

static string_list list_options(arena *pool, const futhark_target *target, bool has_device,
                                const kernel_source *source) {
    string_list options = {0};
    for (size_t i = 0; i < COUNT_OF(COMMON_OPTIONS); i++)
        ARENA_PUSH(pool, &options, COMMON_OPTIONS[i]);
    for (const char *const *option = target->options; *option; option++)
        ARENA_PUSH(pool, &options, *option);
    if (target->driver && has_device)
        ARENA_PUSH(pool, &options, target->driver);
    for (size_t i = 0; i < source->option_count; i++)
        if (!futhark_takes_option(source->options[i]))
            ARENA_PUSH(pool, &options, source->options[i]);
    return options;
}

/* Without them, Futhark's code would end the process. */
static bool has_doubles(const device_info *info, const futhark_output *program, tl_error *err) {
    return info->has_f64 || !strstr(program->code, "f64_required = 1") ||
           error_set_kind(err, ERROR_UNSUPPORTED, "the program uses f64, which the device lacks");
}

futhark_kernel *futhark_translate(arena *pool, const futhark_request *request, kernel_source *unit,
                                  function_info *info, text *log, tl_error *err) {
    const kernel_source *source = request->source;
    const futhark_target *target = find_target(request->device, err);
    futhark_kernel *k = xcalloc(1, sizeof(*k));
    futhark_compiler compiler;
    futhark_output program;
    k->path = arena_string(&k->pool, source->path);
    if (!target || !futhark_find(pool, &compiler, err) ||
        !futhark_compile(pool, &compiler, target->name, source, &program, log, err) ||
        !has_doubles(request->device, &program, err) ||
        !futhark_read_entry(&k->pool, program.manifest, source, &k->entry, err)) {
        futhark_free(k);
        return NULL;
    }
    string_list options = list_options(pool, target, request->will_run, source);
    *unit = (kernel_source){.language = LANGUAGE_C,
                            .path = source->path,
                            .text = futhark_write_unit(pool, target->name, &program, &k->entry,
                                                       source, request->include_options),
                            .options = options.items,
                            .option_count = options.count,
                            .key = source->key};
    string_copy(info->entry, sizeof(info->entry), k->entry.name);
    snprintf(info->compiler, sizeof(info->compiler), "futhark %s", compiler.version);
    return k;
}

bool futhark_bind(futhark_kernel *k, void *library, tl_error *err) {
    return (k->adapter = dlsym(library, "tlbench_futhark")) ||
           error_set_kind(err, ERROR_BUILD, "the compiled program exports nothing: %s", dlerror());
}

void futhark_free(futhark_kernel *k) {
    if (k)
        arena_free(&k->pool);
    free(k);
}
