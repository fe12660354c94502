/* libFuzzer's entry points. FUZZ_TARGET names the parser, and its samples go into FUZZ_CORPUS. */
#include "base/file.h"
#include "base/hash.h"
#include "tests/unit/support/parsers.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const parser_target *target = PARSER_TARGETS;

static void write_sample(void *folder, const void *bytes, size_t length) {
    arena pool = {0};
    digest name = {0};
    tl_error err;
    digest_add(&name, bytes, length);
    if (!file_write_atomic(path_join(&pool, folder, digest_hex(name).hex), bytes, length, 0644,
                           &err))
        abort();
    arena_free(&pool);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    while (target->name && !string_equal(target->name, getenv("FUZZ_TARGET")))
        target++;
    if (!target->name)
        abort();
    if (getenv("FUZZ_CORPUS"))
        target->give_samples(write_sample, getenv("FUZZ_CORPUS"));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    target->parse(bytes, length);
    return 0;
}
