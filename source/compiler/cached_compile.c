#include "source/compiler/cached_compile.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/process.h"
#include "source/compiler/compiler_options.h"
#include "source/include_walk.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { COMPILE_SECONDS = 540, LARGEST_FILE = 1 << 28 };
/* An entry is the log, a NUL, and the product. */
static const char SECTION[] = "objects";

typedef struct {
    const compile_command *command;
    arena pool;
    string_list files; /* that the compiler reads */
} compile_job;

bool compiler_run(const char *compiler, const string_list *words, const char *const *more,
                  text *log, tl_error *err) {
    string_list argv = {0};
    ARRAY_PUSH(&argv, compiler);
    for (size_t i = 0; i < words->count; i++)
        ARRAY_PUSH(&argv, words->items[i]);
    for (; *more; more++)
        ARRAY_PUSH(&argv, *more);
    ARRAY_PUSH(&argv, NULL);
    int code = 0;
    bool ok = process_run(argv.items, COMPILE_SECONDS, log, &code, err) &&
              (!code || error_set_kind(err, ERROR_BUILD, "%s failed", path_name(compiler)));
    free(argv.items);
    return ok;
}

/* The temporary folder has another name each time. */
static void add_without_folder(const compile_job *job, const char *bytes, size_t length,
                               digest *key) {
    const char *folder = job->command->folder, *end = bytes + length;
    for (const char *hit; (hit = memmem(bytes, (size_t)(end - bytes), folder, strlen(folder)));) {
        digest_add(key, bytes, (size_t)(hit - bytes));
        bytes = hit + strlen(folder);
    }
    digest_add(key, bytes, (size_t)(end - bytes));
}

/* What the compiler writes with `step` and `output_flag`. Its messages will come again. */
static bool ask(compile_job *job, const char *step, const char *output_flag, text *answer) {
    const compile_command *command = job->command;
    const char *path = arena_format(&job->pool, "%s/answer%s", command->folder, step);
    text log = {0};
    tl_error ignored;
    bool ok = compiler_run(command->compiler, &command->words,
                           (const char *[]){step, output_flag, path, NULL}, &log, &ignored) &&
              file_read(path, LARGEST_FILE, answer, &ignored) && answer->length;
    text_free(&log);
    return ok;
}

/* The prerequisites of a rule of make's. */
static void read_rule(compile_job *job, const char *rule) {
    text name = {0};
    for (const char *c = strchr(rule, ':'); c && *c++;) {
        bool escaped = (*c == '\\' && c[1] && strchr(" #:", c[1])) || (*c == '$' && c[1] == '$');
        c += escaped;
        if (escaped || (*c && !isspace((unsigned char)*c) && !string_starts_with(c, "\\\n")))
            text_append_bytes(&name, c, 1);
        else if (name.length)
            ARRAY_PUSH(&job->files, text_finish(&name, &job->pool));
    }
}

/* False if something that the compile depends on cannot be seen. */
static bool add_files(compile_job *job, digest *sum) {
    text contents = {0};
    tl_error ignored;
    bool ok = job->files.count > 0;
    for (size_t i = 0; ok && i < job->files.count; i++) {
        const char *path = job->files.items[i];
        text_clear(&contents);
        ok = file_read(path, LARGEST_FILE, &contents, &ignored) &&
             !code_has_assembler_input(text_string(&contents)) &&
             !file_exists(arena_format(&job->pool, "%s.gch", path));
        add_without_folder(job, path, strlen(path), sum);
        digest_add(sum, contents.data, contents.length);
    }
    text_free(&contents);
    return ok;
}

/* The list covers both passes of an offloading compiler, of which -E shows one. The text covers
 * what no list does, such as __has_include and __DATE__. */
static bool find_key(compile_job *job, digest *files, digest *key) {
    static const char *const HELPERS[] = {"gcc", "g++", "as"};
    const compile_command *command = job->command;
    text rule = {0}, code = {0};
    if (ask(job, "-M", "-MF", &rule))
        read_rule(job, text_string(&rule));
    bool ok = add_files(job, files) && ask(job, "-E", "-o", &code) &&
              !code_has_assembler_input(text_string(&code));
    *key = command->key;
    digest_add(key, files, sizeof(*files));
    add_without_folder(job, text_string(&code), code.length, key);
    digest_add_string(key, command->step);
    for (size_t i = 0; i < command->words.count; i++)
        add_without_folder(job, command->words.items[i], strlen(command->words.items[i]), key);
    digest_add_file_stamp(key, command->compiler);
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++)
        digest_add_file_stamp(key, path_find_program(&job->pool, HELPERS[i]));
    compiler_environment_add(key);
    text_free(&rule);
    text_free(&code);
    return ok;
}

static bool recall(const compile_command *command, digest key, text *log) {
    text entry = {0};
    tl_error ignored;
    bool hit = cache_get(SECTION, key, &entry);
    size_t start = strlen(text_string(&entry)) + 1;
    hit = hit && start <= entry.length &&
          file_write_atomic(command->product, entry.data + start, entry.length - start, 0600,
                            &ignored);
    if (hit)
        text_append(log, entry.data);
    text_free(&entry);
    return hit;
}

/* Unless a file was edited while the compiler ran. */
static void remember(compile_job *job, digest files, digest key, const char *messages) {
    text entry = {0};
    tl_error ignored;
    digest now = {0};
    text_append_bytes(&entry, messages, strlen(messages) + 1);
    if (add_files(job, &now) && digest_equal(now, files) &&
        file_read(job->command->product, LARGEST_FILE, &entry, &ignored))
        cache_put(SECTION, key, entry.data, entry.length);
    text_free(&entry);
}

bool cached_compile(const compile_command *command, text *log, bool *from_cache, tl_error *err) {
    compile_job job = {command, .files = {0}};
    digest files = {0}, key = {0};
    unsigned kinds = compiler_option_kinds(command->words.items, command->words.count);
    bool keyed = command->cacheable && !(kinds & 1U << OPTION_UNKNOWN) &&
                 cache_is_usable(SECTION) && find_key(&job, &files, &key);
    size_t log_start = log->length;
    *from_cache = keyed && recall(command, key, log);
    bool ok = *from_cache ||
              compiler_run(command->compiler, &command->words,
                           (const char *[]){command->step, "-o", command->product, NULL}, log, err);
    if (ok && keyed && !*from_cache)
        remember(&job, files, key, text_string(log) + log_start);
    free(job.files.items);
    arena_free(&job.pool);
    return ok;
}
