#include "harness/load/npy.h"

#include "base/file.h"

#include <inttypes.h>
#include <string.h>

static const char MAGIC[] = NPY_MAGIC "\x01\x00";
enum { MAGIC_BYTES = sizeof(MAGIC) - 1, PREAMBLE_BYTES = MAGIC_BYTES + 2, HEADER_ALIGN = 64 };

/* NumPy ends the header's dictionary with a comma, and npy_write does not. */
bool npy_is_ours(const char *path) {
    enum { LONGEST_HEADER = 512 };
    text start = {0};
    tl_error ignored;
    bool has_header = file_read_start(path, LONGEST_HEADER, &start, &ignored) &&
                      start.length > PREAMBLE_BYTES && npy_has_magic(start.data, start.length);
    const char *end = has_header ? strchr(start.data + PREAMBLE_BYTES, '}') : NULL;
    bool ours = end && end[-1] == ')';
    text_free(&start);
    return ours;
}

bool npy_write(const char *path, const tensor_shape *shape, dtype type, const void *data,
               tl_error *err) {
    const dtype_info *row = &DTYPES[type];
    bool is_widened = !row->npy || (row->is_float && row->bits < 16);
    dtype wider = row->is_float ? DTYPE_F32 : dtype_of_integer(8, row->is_signed);
    const dtype_info *written = is_widened ? &DTYPES[wider] : row;
    text file = {0};
    text_append_bytes(&file, MAGIC, MAGIC_BYTES);
    text_printf(&file, "..{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                written->size > 1 ? '<' : '|', written->npy);
    for (int d = 0; d < shape->rank; d++)
        text_printf(&file, "%" PRId64 ",", shape->dims[d]);
    text_append(&file, ")}");
    text_printf(&file, "%*s\n", (int)(ROUND_UP(file.length + 1, HEADER_ALIGN) - file.length - 1),
                "");
    file.data[MAGIC_BYTES] = (char)(file.length - PREAMBLE_BYTES);
    file.data[MAGIC_BYTES + 1] = (char)((file.length - PREAMBLE_BYTES) >> 8);
    if (!is_widened)
        text_append_bytes(&file, data, (size_t)shape->count * row->size);
    for (int64_t i = 0; is_widened && i < shape->count; i++) {
        double value = dtype_get(type, data, i);
        _Alignas(float) char element[sizeof(float)];
        dtype_store(wider, element, 0, 1, &value);
        text_append_bytes(&file, element, written->size);
    }
    bool ok = file_write_atomic(path, file.data, file.length, 0666, err);
    text_free(&file);
    return ok;
}
