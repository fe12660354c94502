/* Whose fault it is that clang rejects a source. Its messages are all that there is to go by. */
#include "backends/sim/languages/clang.h"
#include "backends/sim/languages/clang_rewrite.h"

#include <regex.h>
#include <string.h>

/* Names that a vendor or a standard may have given, and the simulator lacks. */
#define FOREIGN_NAME                                                                               \
    "'(__[a-zA-Z]|hip([A-Z_]|cub)|HIP|roc[a-z]{4}|amd_|arm_|intel_|qcom_|cl_|CLK_|cuda[A-Z]|"      \
    "(get_)?(sub|work)_group_|[a-z_]*_(image|pipe)[a-z_]*'|enqueue_|ndrange|dot_(4x8|acc_sat)|"    \
    "bitfield_|bit_reverse|atomic[A-Z_]|(u?(char|short|int|long)|half|float)(32|64)'|"             \
    "(tex|surf)[123]D|[jy][01n]f?'|r?norm(4d)?f?'|h2?(tanh|erf)')"

static const char *const GAPS[] = {
    "(undeclared identifier|unknown type name|declaration of function|unknown builtin|"
    "no template named|no matching function for call to) " FOREIGN_NAME,
    "no (member|template|type) named .* in (namespace 'cooperative_groups|'(HIP_vector|__h|hip))",
    "'(hip|roc|ck|amd|hsa|thrust|cu|torch|ATen|c10)[^']*' file not found",
    "invalid (input|output) constraint|unknown register name",
    "support",
    "__bf16|invalid suffix '[bB]?[fF]16'|address.space",
    "error in backend|clang frontend command failed",
};

/* Whether the first error, or one of the notes that go with it, is about one of our files. A note
 * that merely names a macro of ours does not count. */
static bool concerns_prelude(clang_job *job, const char *error) {
    const char *start = strstr(text_string(&job->out->log), error);
    const char *next = start ? strstr(start + strlen(error), " error: ") : NULL;
    if (is_library_file(arena_copy(&job->pool, error, strcspn(error, ":"))))
        return true;
    if (!start || job->request->source->language != LANGUAGE_HIP)
        return false;
    const char *notes = next ? arena_copy(&job->pool, start, (size_t)(next - start)) : start;
    return string_matches(notes, PRELUDE_MARK "[^ ]*: note: (candidate|previous|.* declared here)",
                          0);
}

static bool is_gap(clang_job *job, const char *error) {
    const char *message = strstr(error, "rror");
    bool is_opencl = job->request->source->language == LANGUAGE_OPENCL;
    /* A kernel may refuse one of the two widths. */
    if (strstr(message, "static_assert") || strstr(message, "static assertion"))
        return concerns_prelude(job, error) ||
               string_matches(message, "warp|wave|(32|64) == (32|64)", REG_ICASE);
    /* These are the same on every device that has the function. */
    if (is_opencl && string_matches(message, "no matching function|address.space", 0))
        return strstr(message, "sub_group") != NULL;
    for (size_t i = 0; i < COUNT_OF(GAPS); i++)
        if (string_matches(message, GAPS[i], 0))
            return true;
    return concerns_prelude(job, error);
}

bool clang_explain(clang_job *job, tl_error *err) {
    if (error_is_skip(err))
        return false;
    const char *log = text_string(&job->out->log), *error = log_first_error(&job->pool, log);
    if (error && err->kind == ERROR_BUILD && !is_gap(job, error))
        return log_to_error(log, "clang", err);
    const char *reason = error ? error : arena_string(&job->pool, err->message);
    if (strstr(reason, " constraint '") && strstr(reason, " in asm"))
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the simulator lacks AMD's inline assembly: %s", reason);
    return error_set_kind(err, ERROR_UNSUPPORTED, "the simulator cannot compile this: %s", reason);
}
