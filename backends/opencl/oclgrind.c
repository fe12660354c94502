/* Oclgrind as the sanitizer. It is loaded as an ICD, because its wrapper command crashes a program
 * that opens the loader at run time. */
#include "backends/opencl/opencl.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/file.h"

#include <string.h>

static const char *find_library(arena *pool) {
    static const char *const PLACES[] = {"lib/oclgrind", "lib", "lib64", "lib64/oclgrind"};
    const char *program = path_find_program(pool, "oclgrind");
    const char *prefixes[] = {program ? path_folder(pool, path_folder(pool, program)) : "/usr",
                              "/usr", "/usr/local"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        for (size_t j = 0; j < COUNT_OF(PLACES); j++) {
            char *path = arena_format(pool, "%s/%s/liboclgrind-rt-icd.so", prefixes[i], PLACES[j]);
            if (file_exists(path))
                return path;
        }
    }
    return NULL;
}

static size_t find_tools(arena *pool, sanitizer_tool *tools, size_t most, tl_error *err) {
    const char *library = find_library(pool);
    if (!library || !most)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "Oclgrind is not installed (the package is oclgrind)");
    *tools = (sanitizer_tool){.name = "oclgrind"};
    /* The first is for ocl-icd, the second for the Khronos loader. */
    ARRAY_PUSH(&tools->environment, arena_format(pool, "OCL_ICD_VENDORS=%s", library));
    ARRAY_PUSH(&tools->environment, arena_format(pool, "OCL_ICD_FILENAMES=%s", library));
    ARRAY_PUSH(&tools->environment, "OCLGRIND_DATA_RACES=1");
    ARRAY_PUSH(&tools->environment, "OCLGRIND_LOCAL_MEM_SIZE=65536");
    /* Its limit on messages counts over the whole process; after it, races would go unseen. */
    ARRAY_PUSH(&tools->environment, "OCLGRIND_MAX_ERRORS=2000000000");
    return 1;
}

/* Takes a line and the indented lines after it. */
static const char *take_report(arena *pool, const char **output) {
    const char *start = *output, *end = start;
    do {
        end += strcspn(end, "\n");
        end += *end == '\n';
    } while (*end == '\t');
    *output = end;
    return arena_copy(pool, start, (size_t)(end - start));
}

static bool is_finding(arena *pool, const char *report) {
    static const char *const HEADLINES[] = {" data race at ",
                                            "Invalid read of size",
                                            "Invalid write of size",
                                            "Invalid memory load",
                                            "Invalid memory store",
                                            "Unaligned address",
                                            "Work-group divergence detected",
                                            "exceeds static array size",
                                            "finished without waiting for events",
                                            NULL};
    /* The usual atomic add for floats reads a first guess that its compare-and-swap then checks. */
    bool is_guess = strstr(report, "Read-write data race") && strstr(report, " = load ") &&
                    strstr(report, "_cmpxchg");
    return !is_guess &&
           string_contains_any(arena_copy(pool, report, strcspn(report, "\n")), HEADLINES);
}

static void append_report(arena *pool, const char *report, text *finding) {
    const char *previous = NULL;
    while (*report) {
        size_t length = strcspn(report, "\n");
        const char *line = string_trim(pool, report, length);
        report += length + (report[length] == '\n');
        /* It quotes source by position in the text it was given, which is not the user's line. */
        if (*line && !(previous && string_starts_with(previous, "At line ")))
            text_printf(finding, "%s%s\n", previous ? "  " : "", line);
        previous = line;
    }
}

static bool read_finding(const char *output, text *finding) {
    bool found = false;
    while (*output && !found) {
        arena pool = {0};
        const char *report = take_report(&pool, &output);
        found = is_finding(&pool, report);
        if (found)
            append_report(&pool, report, finding);
        arena_free(&pool);
    }
    return found;
}

const backend_sanitizer opencl_sanitizer = {find_tools, read_finding};
