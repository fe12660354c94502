/* OpenCL C, HIP and Metal reach PTX through clang's NVPTX target, in three steps: clang writes
 * LLVM's text without optimising, clang_rewrite.h changes that text, and clang optimises it into
 * PTX. Each step has a cache key of its own, so builds share what they have in common. */
#pragma once

#include "backends/shared/cxx/cxx.h"
#include "backends/sim/languages/clang_ir.h"
#include "backends/sim/languages/front_end.h"

/* One translation. */
typedef struct {
    const translation_request *request;
    compiled_kernel *out;
    arena pool;
    const char *program;
    int version;
    digest tools;       /* the key of the compiler and the preludes */
    const char *folder; /* a temporary one with the preludes, once clang has had to run */
    int runs;           /* each has a file of its own, for a precompiled header checks its input */
    ir_module module;
} clang_job;

/* As front_end's `find`. */
bool clang_find(char *name, size_t size, tl_error *err);

/* Close the job in any case. */
bool clang_open(clang_job *job, const translation_request *request, compiled_kernel *out,
                tl_error *err);
void clang_close(clang_job *job);

/* Appends words that are separated by spaces. The list lives in the job's pool. */
void clang_add_words(clang_job *job, string_list *words, const char *more);
/* For C++ that is compiled as CUDA without any of its headers. */
void clang_add_cxx_words(clang_job *job, string_list *words);
/* For C++ with _Float16. */
void clang_add_half_words(clang_job *job, string_list *words);
/* For LLVM's text with lines. */
void clang_add_text_words(clang_job *job, string_list *words);
/* For that, and the source's folders, macros and forced includes. */
void clang_add_source_words(clang_job *job, string_list *words);

/* Puts files into the job's folder, where <names> are looked for. */
bool clang_write_files(clang_job *job, const header_file *files, tl_error *err);
/* Compiles `input` into `product`. The messages take the place of those in the log. If clang
 * rejects the input, that is ERROR_BUILD. */
bool clang_run(clang_job *job, const string_list *words, const char *input, text *product,
               tl_error *err);
/* The same through the cache, for an input that is ours. Its failure is ERROR_UNSUPPORTED. */
bool clang_run_own(clang_job *job, const string_list *words, const char *input, text *product,
                   tl_error *err);

/* Fills the job's module with what `compile` makes of the source, or has made. `variant` stands for
 * what else matters to it. */
bool clang_read_source(clang_job *job, int64_t variant,
                       bool (*compile)(clang_job *job, text *code, tl_error *err), tl_error *err);
/* After clang has rejected the source: blames the kernel, or names what the simulator lacks. */
bool clang_explain(clang_job *job, tl_error *err);

/* Makes the PTX for a kernel of the module, whose parameters have been described. */
bool clang_finish(clang_job *job, ir_symbol *entry, tl_error *err);
