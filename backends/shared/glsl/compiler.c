#include "backends/shared/glsl/compiler.h"

#include "backends/shared/glsl/messages.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/library.h"
#include "base/process.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMPILE_SECONDS = 300, LARGEST_MODULE = 1 << 28 };
enum { SHADERC_COMPUTE_SHADER = 2, SHADERC_TARGET_VULKAN = 0, SHADERC_SUCCESS = 0 };

/* Name, optional, result, parameters. All of shaderc's handles are pointers. */
#define EACH_SHADERC_FUNCTION(X)                                                                   \
    X(compiler_initialize, false, void *, (void))                                                  \
    X(compile_options_initialize, false, void *, (void))                                           \
    X(compile_options_release, false, void, (void *))                                              \
    X(compile_options_set_target_env, false, void, (void *, int, uint32_t))                        \
    X(compile_options_set_generate_debug_info, false, void, (void *))                              \
    X(compile_options_set_auto_bind_uniforms, false, void, (void *, bool))                         \
    X(compile_options_set_vulkan_rules_relaxed, true, void, (void *, bool))                        \
    X(compile_into_spv, false, void *,                                                             \
      (void *, const char *, size_t, int, const char *, const char *, void *))                     \
    X(result_get_compilation_status, false, int, (void *))                                         \
    X(result_get_error_message, false, const char *, (void *))                                     \
    X(result_get_bytes, false, const char *, (void *))                                             \
    X(result_get_length, false, size_t, (void *))                                                  \
    X(result_release, false, void, (void *))

typedef struct {
#define MEMBER(name, optional, result, parameters) result(*name) parameters;
    EACH_SHADERC_FUNCTION(MEMBER)
#undef MEMBER
} shaderc_api;

static struct {
    bool searched;
    shaderc_api shaderc;
    void *instance;      /* of shaderc, or NULL */
    const char *program; /* else this one, or NULL */
    bool is_glslc, has_relaxed_rules;
    char name[128];
    digest identity;
} compiler;

typedef struct {
    const char *code;
    const glsl_target *target;
    bool relaxed; /* OpenGL's plain uniforms are allowed */
    bool compiled;
    text *spirv;
    text messages;
} compile_job;

static bool find_library(void) {
    arena pool = {0};
    const char *names[] = {path_of_installed(&pool, "shaderc/env/lib/libshaderc.so.1"),
                           "libshaderc_shared.so.1", "libshaderc_shared.so", "libshaderc.so.1",
                           NULL};
#define SYMBOL(name, optional, ...) {"shaderc_" #name, offsetof(shaderc_api, name), optional},
    static const library_symbol SYMBOLS[] = {EACH_SHADERC_FUNCTION(SYMBOL)};
#undef SYMBOL
    tl_error ignored;
    void *library = library_open(names[0] ? names : names + 1, &ignored);
    arena_free(&pool);
    if (!library || !library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &compiler.shaderc, &ignored))
        return false;
    Dl_info place;
    if (dladdr(dlsym(library, SYMBOLS[0].name), &place))
        digest_add_file_stamp(&compiler.identity, place.dli_fname);
    /* The library does not tell its version. */
    string_copy(compiler.name, sizeof(compiler.name), "libshaderc");
    compiler.has_relaxed_rules = compiler.shaderc.compile_options_set_vulkan_rules_relaxed != NULL;
    compiler.instance = compiler.shaderc.compiler_initialize();
    return compiler.instance != NULL;
}

/* Starting the program is slow enough to be worth remembering its answer. */
static bool read_version(const char *program, text *version) {
    if (cache_get("spirv", compiler.identity, version))
        return true;
    int exit_code = 0;
    tl_error ignored;
    const char *argv[] = {program, "--version", NULL};
    if (!process_run(argv, COMPILE_SECONDS, version, &exit_code, &ignored) || exit_code != 0)
        return false;
    cache_put("spirv", compiler.identity, text_string(version), version->length);
    return true;
}

static bool find_program(const char *program) {
    arena pool = {0};
    text version = {0};
    const char *path = path_find_program(&pool, program);
    if (path)
        digest_add_file_stamp(&compiler.identity, path);
    if (path && read_version(program, &version)) {
        char *first =
            arena_copy(&pool, text_string(&version), strcspn(text_string(&version), "\n"));
        const char *colon = strrchr(first, ':');
        snprintf(compiler.name, sizeof(compiler.name), "%s %s", program, colon ? colon + 1 : first);
        compiler.program = program;
        compiler.is_glslc = string_equal(program, "glslc");
        compiler.has_relaxed_rules = !compiler.is_glslc;
    }
    text_free(&version);
    arena_free(&pool);
    return compiler.program != NULL;
}

const char *glsl_compiler_name(tl_error *err) {
    if (!compiler.searched)
        (void)(find_library() || find_program("glslangValidator") || find_program("glslang") ||
               find_program("glslc"));
    compiler.searched = true;
    if (compiler.instance || compiler.program)
        return compiler.name;
    error_record(err, ERROR_UNAVAILABLE,
                 "no GLSL compiler: install glslang-tools, glslc or libshaderc");
    return NULL;
}

static bool run_library(compile_job *job, tl_error *err) {
    const shaderc_api *api = &compiler.shaderc;
    void *options = api->compile_options_initialize();
    if (!options)
        return error_set(err, "shaderc is out of memory");
    uint32_t version = 1U << 22 | (uint32_t)job->target->vulkan_minor << 12;
    api->compile_options_set_target_env(options, SHADERC_TARGET_VULKAN, version);
    if (job->target->debug)
        api->compile_options_set_generate_debug_info(options);
    if (job->relaxed) {
        api->compile_options_set_vulkan_rules_relaxed(options, true);
        api->compile_options_set_auto_bind_uniforms(options, true);
    }
    void *result = api->compile_into_spv(compiler.instance, job->code, strlen(job->code),
                                         SHADERC_COMPUTE_SHADER, GLSL_UNIT_NAME, "main", options);
    api->compile_options_release(options);
    if (!result)
        return error_set(err, "shaderc is out of memory");
    text_append(&job->messages, api->result_get_error_message(result));
    job->compiled = api->result_get_compilation_status(result) == SHADERC_SUCCESS;
    if (job->compiled)
        text_append_bytes(job->spirv, api->result_get_bytes(result),
                          api->result_get_length(result));
    api->result_release(result);
    return true;
}

static bool run_program_in(arena *pool, const char *folder, compile_job *job, tl_error *err) {
    const char *input = path_join(pool, folder, GLSL_UNIT_NAME);
    const char *output = path_join(pool, folder, "unit.spv");
    const char *version = arena_format(pool, "vulkan1.%d", job->target->vulkan_minor);
    const char *argv[12] = {compiler.program, input, "-o", output};
    size_t count = 4;
    if (compiler.is_glslc) {
        argv[count++] = arena_format(pool, "--target-env=%s", version);
    } else {
        argv[count++] = "--target-env";
        argv[count++] = version;
    }
    if (job->target->debug)
        argv[count++] = "-g";
    if (job->relaxed) {
        argv[count++] = "-R";
        argv[count++] = "--auto-map-bindings";
    }
    int exit_code = 0;
    if (!file_write_atomic(input, job->code, strlen(job->code), 0600, err) ||
        !process_run(argv, COMPILE_SECONDS, &job->messages, &exit_code, err))
        return false;
    job->compiled = exit_code == 0;
    return !job->compiled || file_read(output, LARGEST_MODULE, job->spirv, err);
}

/* False if the compiler could not be run; else `job->compiled` says how it went. */
static bool run_compiler(arena *pool, compile_job *job, tl_error *err) {
    text_clear(job->spirv);
    text_clear(&job->messages);
    if (compiler.instance)
        return run_library(job, err);
    const char *folder = folder_create_temporary(pool, err);
    if (!folder)
        return false;
    bool ran = run_program_in(pool, folder, job, err);
    folder_remove(folder);
    return ran;
}

static bool needs_relaxed_rules(const char *messages) {
    return strstr(messages, "non-opaque uniforms outside a block") != NULL;
}

static bool explain_failure(const char *log, tl_error *err) {
    static const char UNKNOWN[] = "extension not supported: ";
    const char *extension = strstr(log, UNKNOWN);
    if (extension) {
        extension += strlen(UNKNOWN);
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s lacks %.*s", compiler.name,
                              (int)name_length(extension), extension);
    }
    bool beyond = needs_relaxed_rules(log) || strstr(log, "see gl_MaxComputeWorkGroupSize") ||
                  strstr(log, "not allowed when using GLSL for Vulkan") ||
                  strstr(log, "require layout(binding=X)");
    return glsl_messages_fail(log, beyond ? ERROR_UNSUPPORTED : ERROR_BUILD, err);
}

static bool compile_afresh(arena *pool, const glsl_lines *lines, compile_job *job, text *log,
                           tl_error *err) {
    bool ran = run_compiler(pool, job, err);
    if (ran && !job->compiled && compiler.has_relaxed_rules &&
        needs_relaxed_rules(text_string(&job->messages))) {
        job->relaxed = true;
        ran = run_compiler(pool, job, err);
    }
    size_t start = log->length;
    /* Relaxed rules warn of every location that they ignore; the reflection honours those. */
    if (!job->relaxed || !job->compiled)
        glsl_messages_translate(lines, text_string(&job->messages), log);
    text_free(&job->messages);
    return ran && (job->compiled || explain_failure(text_string(log) + start, err));
}

bool glsl_compile(const glsl_lines *lines, const glsl_target *target, text *spirv, bool *from_cache,
                  text *log, tl_error *err) {
    if (!glsl_compiler_name(err))
        return false;
    arena pool = {0};
    compile_job job = {
        .code = glsl_lines_join(&pool, lines, target->debug), .target = target, .spirv = spirv};
    digest key = target->key ? *target->key : (digest){0};
    digest_add(&key, &compiler.identity, sizeof(compiler.identity));
    digest_add_string(&key, arena_format(&pool, "1.%d %d", target->vulkan_minor, target->debug));
    digest_add_string(&key, job.code);
    *from_cache = target->key && cache_get("spirv", key, spirv);
    bool ok = *from_cache || compile_afresh(&pool, lines, &job, log, err);
    if (ok && target->key && !*from_cache)
        cache_put("spirv", key, spirv->data, spirv->length);
    arena_free(&pool);
    return ok;
}
