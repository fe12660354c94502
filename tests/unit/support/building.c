#include "tests/unit/support/building.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static arena pool;
static const char *folder;

/* PoCL never frees its compiler. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libpocl\nleak:libLLVM\n";
}

bool test_is_required(const char *name) {
    const char *required = getenv("TLBENCH_TEST_REQUIRE");
    arena scratch = {0};
    string_list names = {0};
    string_split(&scratch, required ? required : "", ',', &names);
    bool found = string_list_find(&names, name) >= 0;
    free(names.items);
    arena_free(&scratch);
    return found;
}

void test_skip_missing(const char *name, const char *reason) {
    if (test_is_required(name))
        fail_msg("%s is required: %s", name, reason);
    print_message("%s: %s\n", name, reason);
    skip();
}

kernel_source test_source(const char *path, const char *code, const char *entry) {
    kernel_source source = {
        .path = path, .text = code, .size = strlen(code), .entry = entry, .cacheable = true};
    assert_true(language_of_path(path, &source.language));
    digest_add_string(&source.key, path);
    digest_add_string(&source.key, code);
    digest_add_string(&source.key, entry);
    return source;
}

int test_folder_create(void **state) {
    (void)state;
    tl_error err;
    folder = folder_create_temporary(&pool, &err);
    return folder ? setenv("TLBENCH_CACHE", path_join(&pool, folder, "cache"), 1) : -1;
}

int test_folder_remove(void **state) {
    (void)state;
    folder_remove(folder);
    arena_free(&pool);
    return 0;
}

const char *test_file(const char *name, const char *contents) {
    tl_error err;
    const char *path = path_join(&pool, folder, name);
    if (!folder_create(path_folder(&pool, path), 0700, &err) ||
        !file_write_atomic(path, contents, strlen(contents), 0600, &err))
        fail_msg("%s", err.message);
    return path;
}
