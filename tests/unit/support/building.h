/* For tests that build kernels. */
#pragma once

#include "backends/backend.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_contains(string, part)                                                              \
    do {                                                                                           \
        if (!strstr(string, part))                                                                 \
            fail_msg("'%s' is not in: %s", part, string);                                          \
    } while (0)

/* Whether TLBENCH_TEST_REQUIRE, a list such as "opencl,vulkan,nvrtc", names it. */
bool test_is_required(const char *name);
/* Skips the running test, or fails it if `name` is required. */
void test_skip_missing(const char *name, const char *reason);

/* A cacheable source whose key covers its path, text and entry. */
kernel_source test_source(const char *path, const char *code, const char *entry);

/* A group's setup and teardown: a temporary folder that also holds the cache. */
int test_folder_create(void **state);
int test_folder_remove(void **state);
/* Writes a file there, making its folders, and returns its path, which lasts until teardown. */
const char *test_file(const char *name, const char *contents);
