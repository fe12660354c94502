#include "harness/load/tensor_archive.h"

#include "base/dtype.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/process.h"
#include "source/compiler/shared_object.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { EXTRACT_SECONDS = 1800 };
static const char ERROR_MARK[] = "\ntlbench:"; /* as in the script */
/* No module may come from the current folder. */
static const char PRELUDE[] = "import sys; sys.path[:] = filter(None, sys.path)\n";

bool tensor_archive_has_magic(const void *bytes, size_t length) {
    /* A zip file, an empty one, and the pickled number that PyTorch's older format starts with. */
    static const char *const STARTS[] = {"PK\3\4", "PK\5\6", "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (length >= strlen(STARTS[i]) && memcmp(bytes, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    return false;
}

/* As "float32=F32 float16=F16": PyTorch's name of each type, and its code in safetensors. */
static const char *list_torch_types(arena *pool) {
    text pairs = {0};
    for (const dtype_info *type = DTYPES; type->name; type++)
        if (type->in[FAMILY_TORCH].type && type->safetensors)
            text_printf(&pairs, "%s=%s ", type->in[FAMILY_TORCH].type, type->safetensors);
    return text_finish(&pairs, pool);
}

static bool run_script(arena *pool, const char *path, const char *name, const char *copy,
                       tl_error *err) {
    const char *python = shared_object_compiler("TLBENCH_PYTHON", "python3");
    const char *script =
        arena_format(pool, "%s%s", PRELUDE, embedded_find("python/extract_tensor.py")->data);
    text output = {0};
    int code = 0;
    bool ran = process_run(
        (const char *[]){python, "-c", script, list_torch_types(pool), path, copy, name, NULL},
        EXTRACT_SECONDS, &output, &code, err);
    const char *cause = strstr(text_finish(&output, pool), ERROR_MARK);
    if (!ran)
        return error_prefix(err, "reading it needs Python, which TLBENCH_PYTHON names");
    if (code && !cause)
        return error_set(err, "%s ended with the exit code %d while it read the file", python,
                         code);
    cause = code ? cause + strlen(ERROR_MARK) : NULL;
    return !cause || error_set(err, "%.*s", (int)strcspn(cause, "\n"), cause);
}

int tensor_archive_extract(const char *path, const char *name, tl_error *err) {
    arena pool = {0};
    const char *folder = folder_create_temporary(&pool, err);
    const char *copy = folder ? path_join(&pool, folder, "tensor") : NULL;
    int fd = -1;
    if (copy && run_script(&pool, path, name, copy, err) &&
        (fd = open(copy, O_RDONLY | O_CLOEXEC)) < 0)
        error_set(err, "cannot read %s: %s", copy, strerror(errno));
    folder_remove(folder);
    arena_free(&pool);
    return fd;
}
