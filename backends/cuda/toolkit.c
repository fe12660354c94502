/* Finding NVRTC, the toolkit's headers and its programs. */
#include "backends/cuda/cuda.h"
#include "base/file.h"
#include "base/library.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_MAJOR = 11, NEWEST_MAJOR = 14 };

/* Stands in the list of roots for wherever the system's loader looks. */
static const char LOADER[] = "";

static void add_variable(const char *name, string_list *roots) {
    const char *value = getenv(name);
    if (value && *value)
        ARRAY_PUSH(roots, value);
}

/* The folders that may hold a toolkit, best first. */
static void list_roots(arena *pool, string_list *roots) {
    add_variable("CUDA_HOME", roots);
    add_variable("CUDA_PATH", roots);
    ARRAY_PUSH(roots, LOADER);
    char real[PATH_MAX];
    const char *nvcc = path_find_program(pool, "nvcc");
    if (nvcc && realpath(nvcc, real))
        ARRAY_PUSH(roots, path_folder(pool, path_folder(pool, real)));
    add_variable("CONDA_PREFIX", roots);
    paths_matching(pool, "{/usr/local/cuda,/opt/cuda,/usr/local/cuda-*}", roots);
    paths_of_installed(pool, "nvrtc/nvidia/cu13", roots);

    string_list prefixes = {0};
    const char *python = path_find_program(pool, "python3"), *home = getenv("HOME");
    const char *chosen =
        getenv("TLBENCH_PYTHON"); /* whose packages hold the wheel's extra `cuda` */
    if (chosen && strchr(chosen, '/'))
        ARRAY_PUSH(&prefixes, path_folder(pool, path_folder(pool, chosen)));
    add_variable("VIRTUAL_ENV", &prefixes);
    if (python)
        ARRAY_PUSH(&prefixes, path_folder(pool, path_folder(pool, python)));
    if (home)
        ARRAY_PUSH(&prefixes, path_join(pool, home, ".local"));
    ARRAY_PUSH(&prefixes, "/usr/local");
    for (size_t i = 0; i < prefixes.count; i++)
        paths_matching(pool,
                       arena_format(pool, "%s/lib/python3*/*-packages/nvidia/{cu1[0-9],cuda_nvrtc}",
                                    prefixes.items[i]),
                       roots);
    free(prefixes.items);
}

static char *program_under(arena *pool, const char *root, const char *name) {
    if (root == LOADER)
        return path_find_program(pool, name);
    char *path = arena_format(pool, "%s/bin/%s", root, name);
    return access(path, X_OK) == 0 ? path : NULL;
}

char *cuda_find_program(arena *pool, const char *name) {
    string_list roots = {0};
    char *path = NULL;
    list_roots(pool, &roots);
    for (size_t i = 0; i < roots.count && !path; i++)
        path = program_under(pool, roots.items[i], name);
    free(roots.items);
    return path;
}

static bool bind_nvrtc(arena *pool, void *library, cuda_toolkit *kit, tl_error *err) {
    static const library_symbol SYMBOLS[] = {
#define X(field, name, hiprtc, params) {"nvrtc" #name, offsetof(cuda_toolkit, rtc.field), false},
        EACH_RTC_SYMBOL(X)
#undef X
#define X(field, symbol, optional, ...) {#symbol, offsetof(cuda_toolkit, extras.field), optional},
            EACH_NVRTC_SYMBOL(X)
#undef X
    };
    int major = 0, minor = 0;
    if (!library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), kit, err))
        return false;
    if (kit->rtc.version(&major, &minor))
        return error_set_kind(err, ERROR_UNAVAILABLE, "NVRTC does not tell its version");
    kit->version = 1000 * major + 10 * minor;
    kit->library = path_of_code(pool, (void *)kit->rtc.version);
    /* NVRTC opens this by its bare name, which fails outside the loader's folders. */
    const char *builtins[] = {arena_format(pool, "%s/libnvrtc-builtins.so.%d.%d",
                                           path_folder(pool, kit->library), major, minor),
                              NULL};
    tl_error ignored;
    library_open(builtins, &ignored);
    return true;
}

static bool try_nvrtc(arena *pool, const char *root, int major, cuda_toolkit *kit) {
    const char *name = arena_format(pool, "libnvrtc.so.%d%s", major, major == 11 ? ".2" : "");
    if (root != LOADER)
        name =
            path_matching(pool, arena_format(pool, "%s/{lib64,lib,targets/*/lib}/%s", root, name));
    if (!name)
        return false;
    tl_error err;
    void *library = library_open((const char *[]){name, NULL}, &err);
    if (library && bind_nvrtc(pool, library, kit, &err))
        return true;
    if (!string_ends_with(err.message, "is not installed"))
        kit->problem = err;
    return false;
}

/* The first, up to the release `newest`, that knows an architecture from `least` to `most`. */
static bool find_nvrtc(arena *pool, const string_list *roots, int newest, long least, long most,
                       cuda_toolkit *kit) {
    for (size_t i = 0; i < roots->count; i++)
        for (int major = newest; major >= OLDEST_MAJOR; major--)
            if (try_nvrtc(pool, roots->items[i], major, kit) &&
                nvrtc_nearest_arch(&kit->extras, most) >= least)
                return true;
    *kit = (cuda_toolkit){.problem = kit->problem};
    return false;
}

/* Best is one for this very architecture, and next one whose PTX the driver can finish. Any other
 * serves to say what is wrong. */
static bool find_best_nvrtc(arena *pool, const string_list *roots, long arch, cuda_toolkit *kit) {
    int runnable = cuda_driver_version() ? cuda_driver_version() / 1000 : NEWEST_MAJOR;
    return find_nvrtc(pool, roots, runnable, arch, arch, kit) ||
           find_nvrtc(pool, roots, runnable, 1, arch, kit) ||
           find_nvrtc(pool, roots, NEWEST_MAJOR, 0, 0, kit);
}

/* `root` may also be one of pip's packages, beside which the headers are spread over others. */
static bool find_includes(arena *pool, const char *root, string_list *includes) {
    const char *header = path_matching(
        pool,
        arena_format(pool, "%s/{include,targets/*/include,../cuda_runtime/include}/cuda_fp16.h",
                     root));
    if (!header)
        return false;
    const char *folder = path_folder(pool, header);
    ARRAY_PUSH(includes, folder);
    paths_matching(pool, arena_format(pool, "%s/{cccl,../../cuda_{nvcc,cccl}/include}", folder),
                   includes);
    return true;
}

/* NVRTC's own toolkit comes first, so that versions agree. */
static void find_companions(arena *pool, const string_list *roots, cuda_toolkit *kit) {
    string_list nearest = {0};
    if (kit->version) {
        const char *above = path_folder(pool, kit->library);
        for (int level = 0; level < 3 && strlen(above = path_folder(pool, above)) > 1; level++)
            ARRAY_PUSH(&nearest, above);
    }
    for (size_t i = 0; i < roots->count; i++)
        ARRAY_PUSH(&nearest, roots->items[i]);
    for (size_t i = 0; i < nearest.count; i++) {
        if (!kit->includes.count && nearest.items[i] != LOADER)
            find_includes(pool, nearest.items[i], &kit->includes);
        if (!kit->nvcc)
            kit->nvcc = program_under(pool, nearest.items[i], "nvcc");
    }
    free(nearest.items);
}

typedef struct choice {
    long arch; /* 0 for any */
    cuda_toolkit kit;
    int nvcc_version; /* only where NVRTC is missing */
    struct choice *next;
} choice;

static const choice *in_use;

void cuda_toolkit_choose(long arch) {
    static choice *made;
    static arena pool;
    for (in_use = made; in_use; in_use = in_use->next)
        if (in_use->arch == arch)
            return;
    choice *fresh = arena_alloc(&pool, 1, sizeof(*fresh));
    *fresh = (choice){.arch = arch, .next = made};
    cuda_toolkit *kit = &fresh->kit;
    string_list roots = {0};
    list_roots(&pool, &roots);
    error_record(&kit->problem, ERROR_UNAVAILABLE, "libnvrtc is not installed");
    bool has_nvrtc = find_best_nvrtc(&pool, &roots, arch, kit);
    find_companions(&pool, &roots, kit);
    if (!has_nvrtc && kit->nvcc)
        fresh->nvcc_version = nvcc_version(kit->nvcc);
    free(roots.items);
    in_use = made = fresh;
}

const cuda_toolkit *cuda_toolkit_find(void) {
    if (!in_use)
        cuda_toolkit_choose(0);
    return &in_use->kit;
}

int cuda_toolkit_version(void) {
    int version = cuda_toolkit_find()->version;
    return version ? version : in_use->nvcc_version;
}

/* A card that is newer than nvcc gets PTX. A target that was only named has no driver. */
static const char *host_code_flag(arena *pool, const char *nvcc, const device_info *target) {
    long arch = cuda_arch_number(target->arch);
    long nearest = *target->driver ? nvcc_nearest_arch(nvcc, arch) : arch;
    if (nearest && nearest != arch)
        return arena_format(pool, "-gencode=arch=compute_%ld,code=compute_%ld", nearest, nearest);
    const char *suffix = arch >= 90 && target->cuda_version / 1000 != 11 ? "a" : "";
    return arena_format(pool, "-gencode=arch=compute_%ld%s,code=sm_%ld%s", arch, suffix, arch,
                        suffix);
}

/* pip's cuDNN comes first: PyTorch may share the process, and takes no older one than its own. */
void cuda_find_host_tools(arena *pool, const device_info *target, language source,
                          host_tools *tools) {
    const cuda_toolkit *kit = cuda_toolkit_find();
    string_list includes = {0};
    const char *python = path_find_program(pool, "python3");
    if (python)
        paths_matching(pool,
                       arena_format(pool, "%s/../lib/python3*/*-packages/nvidia/cudnn/include",
                                    path_folder(pool, python)),
                       &includes);
    for (size_t i = 0; i < kit->includes.count; i++)
        ARRAY_PUSH(&includes, kit->includes.items[i]);
    for (size_t i = 0; i < includes.count; i++) {
        ARRAY_PUSH(&tools->flags, arena_format(pool, "-I%s", includes.items[i]));
        paths_matching(pool, arena_format(pool, "%s/../{lib64,lib}", includes.items[i]),
                       &tools->library_folders);
    }
    free(includes.items);
    tools->compiler = kit->nvcc ? kit->nvcc : "nvcc";
    if (source == LANGUAGE_CUDA_HOST)
        ARRAY_PUSH(&tools->flags, host_code_flag(pool, tools->compiler, target));
}

void cuda_toolkit_name(char *out, size_t size) {
    const cuda_toolkit *kit = cuda_toolkit_find();
    if (kit->version)
        snprintf(out, size, "NVRTC %d.%d", kit->version / 1000, kit->version % 1000 / 10);
    else
        string_copy(out, size, kit->nvcc ? "nvcc" : "none");
}
