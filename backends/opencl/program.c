/* Building OpenCL C, and keeping the result. */
#include "backends/opencl/opencl.h"
#include "backends/shared/opencl_c/opencl_c.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char CACHE_SECTION[] = "opencl";

/* An include folder as the compiler is told it. */
typedef struct {
    const char *path, *alias;
    int fd; /* behind the alias, or -1 */
} include_folder;

typedef struct {
    const opencl_device *dev;
    const kernel_source *source;
    digest key;
    bool keyed; /* the key covers all that the compiler reads */
    arena pool;
    text options;
    const char *unit; /* the text that the compiler is given */
    ARRAY(include_folder) folders;
    opencl_function *function;
    compiled_kernel result;
} build_job;

static bool has_includes(const kernel_source *source) {
    return strstr(source->text, "include") != NULL;
}

/* Drivers disagree on quoting in options, so a folder whose path needs it goes by a descriptor. */
static void add_folders(build_job *job) {
    string_list folders = {0};
    source_list_folders(&job->pool, job->source, &folders);
    for (size_t i = 0; i < folders.count; i++) {
        include_folder folder = {folders.items[i], path_absolute(&job->pool, folders.items[i]), -1};
        if (strpbrk(folder.alias, " \t\n\"'\\")) {
            folder.fd = open(folder.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
            if (folder.fd < 0)
                continue;
            folder.alias = arena_format(&job->pool, "/proc/self/fd/%d", folder.fd);
        }
        text_printf(&job->options, " -I%s", folder.alias);
        ARRAY_PUSH(&job->folders, folder);
    }
    free(folders.items);
}

/* "file:line" for a line of the unit, by its #line directives. */
static void append_location(text *out, const char *unit, long wanted) {
    const char *file = "<header>\"";
    long line = 1;
    for (long at = 1; at < wanted && (unit = strchr(unit, '\n')); at++) {
        char *rest = NULL;
        line++;
        if (at + 1 == wanted || !string_starts_with(++unit, "#line "))
            continue;
        line = strtol(unit + strlen("#line "), &rest, 10) - 1;
        file = string_starts_with(rest, " \"") ? rest + 2 : file;
    }
    text_printf(out, "%.*s:%ld", (int)strcspn(file, "\""), file, line);
}

/* Some compilers ignore #line in their messages, and give the whole unit a name of their own. */
static void append_relocated(const build_job *job, const char *raw, text *log) {
    const char *alias = job->dev->driver == DRIVER_OCLGRIND ? "input.cl:" : "<kernel>:";
    for (const char *hit; (hit = strstr(raw, alias));) {
        char *rest = NULL;
        text_append_bytes(log, raw, (size_t)(hit - raw));
        append_location(log, job->unit, strtol(hit + strlen(alias), &rest, 10));
        raw = rest;
    }
    text_append(log, raw);
}

static void read_log(build_job *job) {
    cl_program program = job->function->program;
    size_t size = 0;
    if (cl.GetProgramBuildInfo(program, job->dev->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS)
        return;
    char *raw = arena_alloc(&job->pool, size + 1, 1);
    if (cl.GetProgramBuildInfo(program, job->dev->id, CL_PROGRAM_BUILD_LOG, size, raw, NULL) !=
        CL_SUCCESS)
        return;
    const char *trimmed = string_trim(&job->pool, raw, strnlen(raw, size));
    text *log = &job->result.log;
    append_relocated(job, trimmed, log);
    text_separate(log, "\n");
    if (job->dev->driver == DRIVER_POCL && job->folders.count)
        text_replace_all(log, ": ./",
                         arena_format(&job->pool, ": %s/", job->folders.items[0].path));
    for (size_t i = 0; i < job->folders.count; i++) {
        const include_folder *folder = &job->folders.items[i];
        if (folder->fd >= 0)
            text_replace_all(log, arena_format(&job->pool, "%s/", folder->alias),
                             arena_format(&job->pool, "%s/", folder->path));
    }
}

/* Compilers search the current folder first, where another file may have a header's name. */
static cl_int build_in_source_folder(build_job *job) {
    int back = job->folders.count ? open(".", O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    bool moved = back >= 0 && chdir(job->folders.items[0].path) == 0;
    cl_int status =
        cl.BuildProgram(job->function->program, 1, &job->dev->id, job->options.data, NULL, NULL);
    if (moved && fchdir(back) != 0)
        status = CL_INVALID_OPERATION;
    if (back >= 0)
        close(back);
    return status;
}

static bool explain_failure(build_job *job, cl_int status, tl_error *err) {
    if (status == CL_INVALID_BUILD_OPTIONS)
        return error_set_kind(err, ERROR_BUILD, "the OpenCL compiler rejects the options '%s'",
                              job->options.data);
    if (status == CL_COMPILER_NOT_AVAILABLE)
        return opencl_check(status, ERROR_UNAVAILABLE, "the device has no compiler", err);
    const char *feature =
        opencl_c_missing_feature(&job->dev->base.info, job->dev->has_subgroups, job->source->text,
                                 text_string(&job->result.log));
    if (feature)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device lacks %s", feature);
    return log_to_error(text_string(&job->result.log), "the OpenCL compiler", err);
}

static void release_objects(opencl_function *function) {
    if (function->kernel)
        cl.ReleaseKernel(function->kernel);
    if (function->program)
        cl.ReleaseProgram(function->program);
    *function = (opencl_function){0};
}

static bool compile_source(build_job *job, const char *code, tl_error *err) {
    /* NVIDIA's own cache looks at this text but not at the files that it includes. */
    text unit = {0};
    text_printf(&unit, "/* %s", digest_hex(job->key).hex);
    if (!job->keyed)
        text_printf(&unit, " %d %.0f", (int)getpid(), clock_ns());
    text_append(&unit, " */\n");
    kernel_source source = *job->source;
    source.text = code;
    source_append_unit(&unit, &source);
    job->unit = text_finish(&unit, &job->pool);
    /* PoCL now and then fails without naming an error while other processes build the same. */
    for (bool is_last = false;; is_last = true) {
        cl_int status = CL_SUCCESS;
        job->function->program =
            cl.CreateProgramWithSource(job->dev->context, 1, &job->unit, NULL, &status);
        if (!opencl_check(status, ERROR_FAILED, "cannot create a program", err))
            return false;
        status = build_in_source_folder(job);
        read_log(job);
        if (status != CL_BUILD_PROGRAM_FAILURE || is_last ||
            strcasestr(text_string(&job->result.log), "error"))
            return status == CL_SUCCESS || explain_failure(job, status, err);
        release_objects(job->function);
        text_clear(&job->result.log);
    }
}

static bool choose_kernel(build_job *job, tl_error *err) {
    cl_program program = job->function->program;
    size_t size = 0, chosen = 0;
    cl_int status = cl.GetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *joined = arena_alloc(&job->pool, size + 1, 1);
    if (status == CL_SUCCESS && size)
        status = cl.GetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, joined, NULL);
    if (!opencl_check(status, ERROR_FAILED, "cannot list the program's kernels", err))
        return false;
    string_list names = {0};
    if (*joined)
        string_split(&job->pool, joined, ';', &names);
    bool ok = entry_choose(job->source->entry, &names, &chosen, err) && names.items;
    if (ok) {
        text_append(&job->result.symbol, names.items[chosen]);
        string_copy(job->result.info.entry, sizeof(job->result.info.entry), names.items[chosen]);
    }
    free(names.items);
    return ok;
}

static bool create_kernel(build_job *job, tl_error *err) {
    opencl_function *function = job->function;
    cl_int status = CL_SUCCESS;
    function->kernel = cl.CreateKernel(function->program, job->result.symbol.data, &status);
    if (status == CL_SUCCESS)
        status =
            cl.GetKernelWorkGroupInfo(function->kernel, job->dev->id, CL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof(function->group_limit), &function->group_limit, NULL);
    return opencl_check(status, ERROR_BUILD, "cannot create the kernel", err);
}

static bool load_binary(build_job *job) {
    const text *binary = &job->result.binary;
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int status = CL_SUCCESS;
    tl_error ignored;
    job->function->program = cl.CreateProgramWithBinary(job->dev->context, 1, &job->dev->id,
                                                        &binary->length, &bytes, NULL, &status);
    if (status == CL_SUCCESS)
        status = cl.BuildProgram(job->function->program, 1, &job->dev->id, job->options.data, NULL,
                                 NULL);
    if (status == CL_SUCCESS && create_kernel(job, &ignored))
        return true;
    release_objects(job->function);
    return false;
}

static void fetch_binary(build_job *job) {
    cl_program program = job->function->program;
    size_t size = 0;
    if (cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL) !=
            CL_SUCCESS ||
        !size)
        return;
    unsigned char *bytes = arena_alloc(&job->pool, size, 1);
    if (cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(bytes), &bytes, NULL) == CL_SUCCESS)
        text_append_bytes(&job->result.binary, bytes, size);
}

/* A feature that only the file's other kernels need must not cost this one its run. */
static bool compile_entry(build_job *job, tl_error *err) {
    const kernel_source *source = job->source;
    if (has_includes(source))
        add_folders(job);
    if (compile_source(job, source->text, err))
        return choose_kernel(job, err);
    const char *alone = err->kind == ERROR_UNSUPPORTED && source->entry
                            ? opencl_isolate_entry(&job->pool, source->text, source->entry)
                            : NULL;
    if (!alone)
        return false;
    tl_error no_better;
    release_objects(job->function);
    text_clear(&job->result.log);
    return compile_source(job, alone, &no_better) && choose_kernel(job, &no_better);
}

static void measure_structs(build_job *job) {
    text probes = {0};
    if (strstr(job->source->text, "struct") || has_includes(job->source))
        opencl_write_size_probes(job->function->kernel, &job->result.info, &probes);
    if (!probes.length)
        return;
    opencl_function measured = {0};
    build_job side = *job;
    tl_error sizes_stay_unknown;
    side.function = &measured;
    side.pool = (arena){0};
    side.result = (compiled_kernel){0};
    if (compile_source(&side, arena_format(&side.pool, "%s%s", job->source->text, probes.data),
                       &sizes_stay_unknown))
        opencl_read_size_probes(job->dev, measured.program, &job->result.info);
    release_objects(&measured);
    compiled_kernel_free(&side.result);
    arena_free(&side.pool);
    text_free(&probes);
}

/* Where a driver looks for a header that the source's folders lack is not known. */
static bool add_includes(const kernel_source *source, digest *key) {
    static const char *const FLAG_VARIABLES[] = {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                                                 "AMD_OCL_BUILD_OPTIONS_APPEND",
                                                 "CLOVER_EXTRA_BUILD_OPTIONS", NULL};
    include_findings found = source_find_includes(source, (include_search){0}, FLAG_VARIABLES);
    digest_add(key, &found.hash, sizeof(found.hash));
    return found.complete && found.all_found;
}

static bool build(build_job *job, tl_error *err) {
    opencl_c_write_options(job->source, job->dev->version, &job->options);
    digest_add_string(&job->key, job->options.data);
    digest key_afterwards = job->key;
    job->keyed = add_includes(job->source, &job->key);
    bool cacheable = job->keyed && job->dev->driver != DRIVER_OCLGRIND;
    bool known = cacheable && compiled_kernel_get(CACHE_SECTION, job->key, &job->result);
    bool has_binary = job->result.binary.length > 0;
    if (has_binary && load_binary(job))
        return true;
    compiled_kernel_free(&job->result);
    job->result.info = function_info_unknown();
    if (!compile_entry(job, err) || !create_kernel(job, err) ||
        !opencl_describe_kernel(job->dev, job->function, &job->result.info, err))
        return false;
    measure_structs(job);
    /* To give a binary, PoCL would compile every kernel once more. So its entries have none, and
     * only record that its own cache, inside ours, has the program. */
    job->result.info.from_cache = known && !has_binary && job->dev->driver == DRIVER_POCL;
    if (cacheable && !job->result.info.from_cache && add_includes(job->source, &key_afterwards) &&
        digest_equal(key_afterwards, job->key)) {
        if (job->dev->driver != DRIVER_POCL)
            fetch_binary(job);
        compiled_kernel_put(CACHE_SECTION, job->key, &job->result);
    }
    return true;
}

device_function *opencl_build(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *err) {
    if (source->language == LANGUAGE_SYCL)
        return sycl_build((opencl_device *)dev, source, info, log, err);
    if (language_is_host(source->language))
        return host_build(&dev->info, source, NULL, info, log, err);
    build_job job = {.dev = (opencl_device *)dev,
                     .source = source,
                     .key = source->key,
                     .function = xcalloc(1, sizeof(opencl_function))};
    device_function *function = (device_function *)job.function;
    if (build(&job, err)) {
        *info = job.result.info;
        job.function->spare_compiles = dev->info.builds_per_local && !job.dev->timed;
    } else {
        opencl_unload(dev, function);
        function = NULL;
    }
    text_append(log, text_string(&job.result.log));
    for (size_t i = 0; i < job.folders.count; i++)
        if (job.folders.items[i].fd >= 0)
            close(job.folders.items[i].fd);
    free(job.folders.items);
    compiled_kernel_free(&job.result);
    text_free(&job.options);
    arena_free(&job.pool);
    return function;
}

void opencl_unload(device *dev, device_function *function) {
    (void)dev;
    if (function)
        release_objects((opencl_function *)function);
    free(function);
}
