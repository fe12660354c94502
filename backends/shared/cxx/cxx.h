/* Compiling the C++ of CUDA and HIP and finding a kernel in the result. Needs no device. */
#pragma once

#include "backends/shared/toolchain/toolchain.h"

/* The file name under which errors in an `entry` are reported. */
#define ENTRY_FILE "<entry>"

/* A kernel as a binary's metadata describes it. */
typedef struct {
    const char *symbol;
    function_info info;
} kernel_record;

typedef ARRAY(kernel_record) kernel_list;

/* The last two are CUDA's, for the simulator. The literal one is built without optimisation. */
typedef enum { PRODUCT_BINARY, PRODUCT_PTX, PRODUCT_LITERAL_PTX } cxx_product;

typedef struct {
    const device_info *target;
    const kernel_source *source;
    bool for_device; /* the target is a device that is present, not a name that the user gave */
    bool line_info;
    cxx_product product;
} cxx_request;

typedef struct {
    const char *cache_section;
    /* Adds the tools and flags. */
    void (*finish_key)(const cxx_request *request, digest *key);
    /* As source_find_includes, with this compiler's folders. */
    include_findings (*find_includes)(const kernel_source *source);
    /* Compiles the source followed by `tail` into out->binary and out->log. */
    bool (*compile)(const cxx_request *request, const char *tail, compiled_kernel *out,
                    tl_error *err);
    /* Lists the kernels of what `compile` made. It may take figures out of the log. */
    bool (*list)(arena *pool, compiled_kernel *compiled, kernel_list *kernels, tl_error *err);
} cxx_compiler;

/* Fills in `out` from the cache or the compiler. After a failure it still holds the log. */
bool cxx_compile(const cxx_compiler *compiler, const cxx_request *request, compiled_kernel *out,
                 tl_error *err);
/* What a backend's `compile` does. */
bool cxx_compile_only(const cxx_compiler *compiler, const device_info *target,
                      const kernel_source *source, function_info *info, text *log, tl_error *err);

/* The prelude, the source with its macros, and the tail. */
const char *cxx_assemble_unit(arena *pool, const char *prelude, const kernel_source *source,
                              const char *tail);
/* Whether it plainly has code that no run-time compiler takes. */
bool cxx_has_host_code(const kernel_source *source);

/* Names */

typedef struct {
    const char *name;   /* "ops::gemm<64, float>" */
    const char *params; /* "float const*, int"; NULL where the symbol is not mangled */
} cxx_name;

cxx_name cxx_demangle(arena *pool, const char *symbol);
/* The position of the bracket that closes the one at `open`, or of the string's end. */
const char *cxx_closing_bracket(const char *open);
/* Adds kinds and element types to parameters whose number and sizes are known. */
void cxx_describe_params(arena *pool, const char *params, function_info *info);

/* Code that instantiates the source's entry and leaves its name and type in the binary, or "". */
const char *entry_marker(arena *pool, const kernel_source *source, language target);
/* Picks the entry among `kernels`, into out->symbol and out->info. `marker_error` is why the
 * marker did not compile, or NULL. */
bool entry_resolve(arena *pool, const kernel_source *source, const kernel_list *kernels,
                   const char *marker_error, compiled_kernel *out, tl_error *err);

/* Run-time compilers: NVRTC and hiprtc differ only in names. */

typedef struct rtc_program rtc_program;

#define EACH_RTC_SYMBOL(X)                                                                         \
    X(version, Version, Version, (int *, int *))                                                   \
    X(create, CreateProgram, CreateProgram,                                                        \
      (rtc_program **, const char *, const char *, int, const char *const *, const char *const *)) \
    X(destroy, DestroyProgram, DestroyProgram, (rtc_program **))                                   \
    X(compile, CompileProgram, CompileProgram, (rtc_program *, int, const char *const *))          \
    X(log_size, GetProgramLogSize, GetProgramLogSize, (rtc_program *, size_t *))                   \
    X(log, GetProgramLog, GetProgramLog, (rtc_program *, char *))                                  \
    X(code_size, GetCUBINSize, GetCodeSize, (rtc_program *, size_t *))                             \
    X(code, GetCUBIN, GetCode, (rtc_program *, char *))

typedef struct {
#define X(field, nvrtc, hiprtc, params) int(*field) params;
    EACH_RTC_SYMBOL(X)
#undef X
} rtc_api;

typedef struct {
    const char *name, *text;
} header_file;

/* Each list ends with a NULL name. */
extern const header_file STANDARD_HEADERS[]; /* stand-ins for the C library's */
extern const header_file NVRTC_HEADERS[];    /* for what NVRTC has built in */
extern const header_file HIPRTC_HEADERS[];   /* for what hiprtc has built in */
extern const header_file HIP_ON_CUDA_HEADERS[];
/* What nvcc and hipcc define without any #include, but the run-time compilers do not. */
extern const char RTC_PRELUDE[];

void headers_add_to_key(const header_file *headers, digest *key);
bool headers_write(const header_file *headers, const char *folder, tl_error *err);

/* NVRTC looks for includes first in the folder of `name`.
 * Compiles `unit` with the lists of `headers`, which end with NULL. Returns the compiler's status:
 * 0 if out->binary is there. */
int rtc_compile(const rtc_api *rtc, const char *name, const char *unit,
                const header_file *const *headers, const string_list *options,
                compiled_kernel *out);

/* ELF files, as both vendors' binaries are. All reads are checked against the file's size. */

typedef struct {
    const unsigned char *data;
    size_t size;
} byte_span;

typedef struct {
    const char *name;
    uint32_t type, link;
    byte_span bytes;
} elf_section;

bool elf_is(const text *file);
/* False past the last section and for a damaged one. */
bool elf_section_at(const text *file, size_t index, elf_section *out);
bool elf_section_named(const text *file, const char *name, elf_section *out);
/* The string at `offset` of a string table, or "". */
const char *elf_string(byte_span table, size_t offset);
