/* Compiling for Intel's GPUs without one, through their offline compiler. */
#include "backends/opencl/opencl.h"
#include "backends/shared/cxx/cxx.h"
#include "backends/shared/opencl_c/opencl_c.h"
#include "base/file.h"
#include "base/process.h"
#include "source/lexer.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMPILE_SECONDS = 540, LARGEST_BINARY = 1 << 28 };

/* With OpenCL C 3.0 on pvc, which has no images, version 22.43 fails in its own header. */
static const char IMAGES[] = "-cl-ext=+__opencl_c_images,+__opencl_c_read_write_images,"
                             "+__opencl_c_3d_image_writes,+cl_khr_3d_image_writes";

static const struct {
    const char *arch;
    int64_t compute_units, max_shared, max_buffer;
    bool has_f64;
} TARGETS[] = {{"pvc", 448, 128 << 10, (int64_t)16 << 30, true},
               {"dg2", 512, 64 << 10, ((int64_t)4 << 30) - (8 << 10), false}};

bool ocloc_describe_arch(const char *arch, device_info *info) {
    size_t at = 0;
    while (at < COUNT_OF(TARGETS) && !string_equal(arch, TARGETS[at].arch))
        at++;
    if (at == COUNT_OF(TARGETS))
        return false;
    *info =
        (device_info){.backend = "opencl",
                      .compiler = "ocloc",
                      .languages = LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_OPENCL),
                      .dialect_target = LANGUAGE_OPENCL,
                      .has_f16 = true,
                      .has_f64 = TARGETS[at].has_f64,
                      .has_narrow_storage = true,
                      .has_subgroup_ops = true,
                      .subgroup_size = 16,
                      .compute_units = TARGETS[at].compute_units,
                      .max_shared = TARGETS[at].max_shared,
                      .max_local = 1024,
                      .max_local_size = {1024, 1024, 1024},
                      .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
                      .max_range = TARGETS[at].max_buffer,
                      .max_buffer = TARGETS[at].max_buffer,
                      .memory = (int64_t)16 << 30,
                      .offset_align = 128};
    string_copy(info->name, sizeof(info->name), arch);
    string_copy(info->arch, sizeof(info->arch), arch);
    return true;
}

const char *ocloc_find(arena *pool, const char **libraries) {
    const char *own = path_find_program(pool, "ocloc");
    const char *root = own ? NULL : path_of_installed(pool, "ocloc/usr");
    *libraries = root ? path_matching(pool, path_join(pool, root, "lib/*-linux-*")) : NULL;
    return root ? path_matching(pool, path_join(pool, root, "bin/ocloc*")) : own;
}

typedef struct {
    const device_info *target;
    const kernel_source *source;
    const char *program, *libraries, *folder;
    arena pool;
    text log, binary;
} ocloc_job;

/* ocloc cuts its options at spaces, so each folder goes by a link. */
static const char *list_options(ocloc_job *job) {
    text options = {0};
    string_list folders = {0};
    opencl_c_write_options(job->source, 300, &options);
    source_list_folders(&job->pool, job->source, &folders);
    for (size_t i = 0; i < folders.count; i++) {
        const char *link = arena_format(&job->pool, "%s/folder%zu", job->folder, i);
        if (symlink(path_absolute(&job->pool, folders.items[i]), link) == 0 || errno == EEXIST)
            text_printf(&options, " -I%s", path_name(link));
    }
    free(folders.items);
    return text_finish(&options, &job->pool);
}

static void tidy_log(ocloc_job *job) {
    string_list folders = {0};
    source_list_folders(&job->pool, job->source, &folders);
    for (size_t i = 0; i < folders.count; i++)
        text_replace_all(&job->log, arena_format(&job->pool, "folder%zu/", i),
                         arena_format(&job->pool, "%s/", folders.items[i]));
    free(folders.items);
    char *own_words = strstr(text_string(&job->log), "Build failed with error code");
    if (own_words && own_words > job->log.data)
        job->log.data[job->log.length = (size_t)(own_words - job->log.data)] = '\0';
    text_replace_all(&job->log, "Build succeeded.\n", "");
}

static bool explain_failure(ocloc_job *job, tl_error *err) {
    static const char *const BROKEN[] = {"error while loading shared libraries",
                                         "Could not determine device target",
                                         "Unknown device",
                                         "Cannot get HW Info",
                                         "Error! Loading of",
                                         NULL};
    const char *log = text_string(&job->log);
    const char *feature = opencl_c_missing_feature(job->target, true, job->source->text, log);
    if (feature)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device lacks %s", feature);
    log_to_error(log, "ocloc", err);
    if (string_contains_any(log, BROKEN))
        err->kind = ERROR_UNAVAILABLE;
    return false;
}

static bool compile(ocloc_job *job, const char *code, tl_error *err) {
    arena *pool = &job->pool;
    kernel_source source = *job->source;
    text unit = {0};
    source.text = code;
    source_append_unit(&unit, &source);
    const char *whole = text_finish(&unit, pool), *inherited = getenv("LD_LIBRARY_PATH");
    const char *search = job->libraries ? job->libraries : inherited ? inherited : "";
    const char *options = list_options(job);
    bool lacks_images = string_equal(job->target->arch, "pvc") && strstr(options, "-cl-std=CL3");
    // clang-format off
    const char *const argv[] = {
        "env", "-C", job->folder, arena_format(pool, "LD_LIBRARY_PATH=%s", search),
        path_absolute(pool, job->program), "compile", "-device", job->target->arch,
        "--format", "zebin", "-file", "unit.cl", "-output", "unit.bin", "-output_no_suffix",
        "-options", options, lacks_images ? "-internal_options" : NULL, IMAGES, NULL};
    // clang-format on
    int exit_code = 0;
    text_clear(&job->log);
    if (!file_write_atomic(path_join(pool, job->folder, "unit.cl"), whole, strlen(whole), 0600,
                           err) ||
        !process_run(argv, COMPILE_SECONDS, &job->log, &exit_code, err))
        return false;
    tidy_log(job);
    if (exit_code)
        return explain_failure(job, err);
    /* Later versions add an extension in any case. */
    const char *product = path_matching(pool, path_join(pool, job->folder, "unit.bin{,.bin}"));
    return product ? file_read(product, LARGEST_BINARY, &job->binary, err)
                   : error_set_kind(err, ERROR_BUILD, "the source defines no kernel");
}

/* A feature that only the file's other kernels need must not cost this one its build. */
static bool compile_entry(ocloc_job *job, tl_error *err) {
    const kernel_source *source = job->source;
    if (compile(job, source->text, err))
        return true;
    const char *alone = err->kind == ERROR_UNSUPPORTED && source->entry
                            ? opencl_isolate_entry(&job->pool, source->text, source->entry)
                            : NULL;
    tl_error no_better;
    return alone && compile(job, alone, &no_better);
}

/* ocloc leaves a function that is only declared to be linked later. A driver would refuse it. */
static bool defines_all(const ocloc_job *job, tl_error *err) {
    elf_section symbols, names;
    if (!elf_section_named(&job->binary, ".symtab", &symbols) ||
        !elf_section_at(&job->binary, symbols.link, &names))
        return true;
    Elf64_Sym symbol;
    for (size_t at = 0; at + sizeof(symbol) <= symbols.bytes.size; at += sizeof(symbol)) {
        memcpy(&symbol, symbols.bytes.data + at, sizeof(symbol));
        const char *name = elf_string(names.bytes, symbol.st_name);
        if (symbol.st_shndx == SHN_UNDEF && *name && code_has_name(job->source->text, name))
            return error_set_kind(err, ERROR_BUILD, "%s: %s is used but not defined",
                                  job->source->path, name);
    }
    return true;
}

static bool describe(ocloc_job *job, function_info *info, tl_error *err) {
    elf_section notes;
    if (!elf_section_named(&job->binary, ".ze_info", &notes))
        return error_set_kind(err, ERROR_UNAVAILABLE, "this ocloc does not describe its kernels");
    if (!defines_all(job, err) ||
        !ze_info_read(notes.bytes.data, notes.bytes.size, job->source->entry, info, err))
        return false;
    return info->shared_bytes <= job->target->max_shared ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "the kernel needs %lld bytes of local memory; the device has %lld",
                          (long long)info->shared_bytes, (long long)job->target->max_shared);
}

bool ocloc_compile(const device_info *target, const kernel_source *source, function_info *info,
                   text *log, tl_error *err) {
    ocloc_job job = {.target = target, .source = source};
    job.program = ocloc_find(&job.pool, &job.libraries);
    bool ok = (job.program || error_set_kind(err, ERROR_UNAVAILABLE,
                                             "ocloc is not installed; run " OCLOC_INSTALL)) &&
              (job.folder = folder_create_temporary(&job.pool, err)) && compile_entry(&job, err) &&
              describe(&job, info, err);
    text_append(log, text_string(&job.log));
    folder_remove(job.folder);
    text_free(&job.log);
    text_free(&job.binary);
    arena_free(&job.pool);
    return ok;
}
