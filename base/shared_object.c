#include "base/shared_object.h"

#include "base/cache.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMPILE_SECONDS = 540, LARGEST_BINARY = 1 << 28 };
static const char SECTION[] = "host";

/* Where the binary's own headers appear on the include path. */
static const struct {
    const char *embedded, *included;
} HEADER_FOLDERS[] = {{"include/", ""},
                      {"reference/", "reference/"},
                      {"reference/", "tlbench/"},
                      {"baselines/", "baselines/"}};

const char *shared_object_compiler(const char *variable, const char *usual) {
    const char *value = getenv(variable);
    return value && *value ? value : usual;
}

static bool is_header_of(const embedded_file *file, size_t folder) {
    return string_starts_with(file->path, HEADER_FOLDERS[folder].embedded) &&
           string_ends_with(file->path, ".h");
}

static bool unpack_headers(arena *pool, const char *root, tl_error *err) {
    for (size_t i = 0; i < COUNT_OF(HEADER_FOLDERS); i++) {
        const char *folder = arena_format(pool, "%s/%s", root, HEADER_FOLDERS[i].included);
        if (!folder_create(folder, 0700, err))
            return false;
        for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
            if (is_header_of(file, i) &&
                !file_write_atomic(path_join(pool, folder, path_name(file->path)), file->data,
                                   (size_t)(file->end - file->data), 0600, err))
                return false;
    }
    return true;
}

static digest key_of(const shared_object_request *request, const char *compiler) {
    digest key = request->key;
    digest_add_file_stamp(&key, compiler);
    digest_add_string(&key, request->extension);
    digest_add_string(&key, request->source);
    for (size_t i = 0; i < request->flags.count; i++)
        digest_add_string(&key, request->flags.items[i]);
    for (size_t i = 0; i < request->libraries.count; i++)
        digest_add_string(&key, request->libraries.items[i]);
    for (size_t i = 0; i < COUNT_OF(HEADER_FOLDERS); i++)
        for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
            if (is_header_of(file, i))
                digest_add_string(&key, file->data);
    return key;
}

static bool run_compiler(arena *pool, const shared_object_request *request, const char *compiler,
                         const char *folder, text *binary, text *log, tl_error *err) {
    const char *include = path_join(pool, folder, "include");
    const char *unit = arena_format(pool, "%s/unit%s", folder, request->extension);
    const char *output = path_join(pool, folder, "unit.so");
    const char *const rest[] = {"-I", include, "-shared", "-o", output, unit};
    string_list argv = {0};
    ARRAY_PUSH(&argv, compiler);
    for (size_t i = 0; i < request->flags.count; i++)
        ARRAY_PUSH(&argv, request->flags.items[i]);
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        ARRAY_PUSH(&argv, rest[i]);
    for (size_t i = 0; i < request->libraries.count; i++)
        ARRAY_PUSH(&argv, request->libraries.items[i]);
    ARRAY_PUSH(&argv, NULL);
    int code = 0;
    bool ok = unpack_headers(pool, include, err) &&
              file_write_atomic(unit, request->source, strlen(request->source), 0600, err) &&
              process_run(argv.items, COMPILE_SECONDS, log, &code, err) &&
              (!code || error_set_kind(err, ERROR_BUILD, "%s failed", request->compiler)) &&
              file_read(output, LARGEST_BINARY, binary, err);
    free(argv.items);
    return ok;
}

bool shared_object_compile(const shared_object_request *request, text *binary, text *log,
                           tl_error *err) {
    arena pool = {0};
    const char *compiler = strchr(request->compiler, '/')
                               ? request->compiler
                               : path_find_program(&pool, request->compiler);
    digest key = key_of(request, compiler);
    bool ok = (compiler && file_exists(compiler)) ||
              error_set_kind(err, ERROR_UNAVAILABLE, "the compiler %s is not installed",
                             request->compiler);
    text_clear(binary);
    if (ok && !(request->cacheable && cache_get(SECTION, key, binary))) {
        const char *folder = folder_create_temporary(&pool, err);
        ok = folder && run_compiler(&pool, request, compiler, folder, binary, log, err);
        if (folder)
            folder_remove(folder);
        if (ok && request->cacheable)
            cache_put(SECTION, key, binary->data, binary->length);
    }
    arena_free(&pool);
    return ok;
}

/* From memory, for a temporary folder may forbid running code. The descriptor stays open: the
 * loader knows a library by its path, and would take the next one with this number for it. */
void *shared_object_load(const text *binary, tl_error *err) {
    char path[64];
    int fd = memfd_create("tlbench", MFD_CLOEXEC);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    bool written = fd >= 0 && fd_write_all(fd, binary->data, binary->length);
    void *library = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (library)
        return library;
    const char *why = written ? dlerror() : strerror(errno);
    why = why ? why : "unknown cause";
    error_record(err, ERROR_BUILD, "the compiled code does not load: %s",
                 string_starts_with(why, path) ? why + strlen(path) + strlen(": ") : why);
    if (fd >= 0)
        close(fd);
    return NULL;
}
