#include "source/compiler/shared_object.h"

#include "base/embedded.h"
#include "base/file.h"
#include "source/compiler/cached_compile.h"
#include "source/compiler/compiler_options.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_BINARY = 1 << 28 };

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

/* The command's words around `input`. Where it does not link, it leaves out what is linked. */
static string_list list_words(const shared_object_request *request, const char *include,
                              const char *input, bool links) {
    const string_list *after = &request->libraries;
    string_list words = {0};
    for (size_t i = 0; i < request->flags.count; i++)
        ARRAY_PUSH(&words, request->flags.items[i]);
    ARRAY_PUSH(&words, "-I");
    ARRAY_PUSH(&words, include);
    ARRAY_PUSH(&words, input);
    for (size_t i = 0; i < after->count;) {
        compiler_option option = compiler_option_read(after->items + i, after->count - i);
        for (size_t end = i + option.words; i < end; i++)
            if (links || option.kind != OPTION_LINKED)
                ARRAY_PUSH(&words, after->items[i]);
    }
    return words;
}

/* With an option that is not known, nothing is cached, and one command compiles and links. */
static bool build_in(arena *pool, const shared_object_request *request, const char *compiler,
                     const char *folder, text *binary, text *log, tl_error *err) {
    const char *include = path_join(pool, folder, "include");
    const char *input = arena_format(pool, "%s/unit%s", folder, request->extension);
    const char *output = path_join(pool, folder, "unit.so");
    bool from_cache = false;
    bool ok = unpack_headers(pool, include, err) &&
              file_write_atomic(input, request->source, strlen(request->source), 0600, err);
    unsigned kinds = compiler_option_kinds(request->libraries.items, request->libraries.count);
    if (ok && !(kinds & 1U << OPTION_UNKNOWN)) {
        compile_command command = {.compiler = compiler,
                                   .words = list_words(request, include, input, false),
                                   .step = "-c",
                                   .folder = folder,
                                   .product = path_join(pool, folder, "unit.o"),
                                   .cacheable = true,
                                   .key = request->key};
        ok = cached_compile(&command, log, &from_cache, err);
        input = command.product;
        free(command.words.items);
    }
    string_list words = list_words(request, include, input, true);
    ok =
        ok &&
        compiler_run(compiler, &words, (const char *[]){"-shared", "-o", output, NULL}, log, err) &&
        file_read(output, LARGEST_BINARY, binary, err);
    free(words.items);
    return ok;
}

bool shared_object_compile(const shared_object_request *request, text *binary, text *log,
                           tl_error *err) {
    arena pool = {0};
    const char *compiler = strchr(request->compiler, '/')
                               ? request->compiler
                               : path_find_program(&pool, request->compiler);
    bool ok = (compiler && file_exists(compiler)) ||
              error_set_kind(err, ERROR_UNAVAILABLE, "the compiler %s is not installed",
                             request->compiler);
    text_clear(binary);
    const char *folder = ok ? folder_create_temporary(&pool, err) : NULL;
    ok = folder && build_in(&pool, request, compiler, folder, binary, log, err);
    folder_remove(folder);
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
