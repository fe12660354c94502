#include "harness/load/tensor_read.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/text_file.h"
#include "harness/load/gguf.h"
#include "harness/load/npy.h"
#include "harness/load/safetensors.h"
#include "harness/load/tensor_archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STRETCH = 1024, GRAIN = 64 * STRETCH, LARGEST_INDEX = 128 << 20 };
static const char FORMATS[] = ".npy, .npz, .safetensors, .pt or GGUF", INDEX[] = ".index.json";

static struct {
    arena pool;
    ARRAY(const tensor_file *) files;
} opened;

typedef struct {
    digest hash;
    double least, most;
} summary;

/* One pass over a tensor's elements. */
typedef struct {
    const tensor_layout *layout;
    const void *bytes;
    dtype type;
    void *data; /* gets them as `type`, unless it is NULL */
    summary *pieces;
} scan;

/* Of the integers that are too large for their `values`. */
static void keep_low_bits(const scan *s, int64_t first, int64_t count, const double *values,
                          digest *hash) {
    for (int64_t i = 0; !s->layout->type->is_float && i < count; i++) {
        if (fabs(values[i]) < LEAST_INEXACT_INTEGER)
            continue;
        uint64_t bits = tensor_layout_bits(s->layout, s->bytes, first + i);
        digest_add(hash, &bits, sizeof(bits));
        if (s->data && dtype_is_wide_integer(s->type))
            dtype_set_bits(s->type, s->data, first + i, bits);
    }
}

static void scan_range(void *context, int64_t first, int64_t end) {
    const scan *s = context;
    summary found = {.least = INFINITY, .most = -INFINITY}, *piece = &s->pieces[first / GRAIN];
    double values[STRETCH];
    for (; first < end; first += STRETCH) {
        int64_t count = MIN(STRETCH, end - first);
        tensor_layout_read(s->layout, s->bytes, first, count, values);
        for (int64_t i = 0; i < count; i++) {
            if (isfinite(values[i])) {
                found.least = MIN(found.least, values[i]);
                found.most = MAX(found.most, values[i]);
            } else if (isnan(values[i])) {
                values[i] = NAN; /* one payload, for the hash */
            }
        }
        digest_add(&found.hash, values, (size_t)count * sizeof(double));
        if (s->data)
            dtype_store(s->type, s->data, first, count, values);
        keep_low_bits(s, first, count, values, &found.hash);
    }
    *piece = found;
}

static void summarise(tensor_file *file, const void *bytes, dtype type, void *data) {
    const tensor_layout *layout = &file->layout;
    size_t count = (size_t)CEIL_DIV(layout->count, GRAIN);
    scan s = {layout, bytes, type, data, xcalloc(count, sizeof(summary))};
    parallel_for(layout->count, GRAIN, scan_range, &s);
    file->hash = (digest){0};
    file->least = INFINITY, file->most = -INFINITY;
    digest_add(&file->hash, layout->dims, (size_t)layout->rank * sizeof(int64_t));
    for (const summary *piece = s.pieces; piece < s.pieces + count; piece++) {
        digest_add(&file->hash, &piece->hash, sizeof(piece->hash));
        file->least = MIN(file->least, piece->least);
        file->most = MAX(file->most, piece->most);
    }
    free(s.pieces);
}

static bool parse(tensor_file *file, const char *bytes, size_t length, tl_error *err) {
    static const struct {
        const char *start, *what;
    } OTHERS[] = {
        {"\x89HDF", "an HDF5 file"},
        {"version https://git-lfs", "a Git LFS pointer, not the data"},
    };
    const char *name = file->extracted ? NULL : file->name;
    if (npy_has_magic(bytes, length))
        return name ? error_set(err, "a .npy file holds one tensor, which has no name")
                    : npy_parse(bytes, length, &file->layout, err);
    if (gguf_has_magic(bytes, length))
        return gguf_parse(bytes, length, name, &file->layout, err);
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (length >= strlen(OTHERS[i].start) &&
            memcmp(bytes, OTHERS[i].start, strlen(OTHERS[i].start)) == 0)
            return error_set(err, "it is %s; give a %s file", OTHERS[i].what, FORMATS);
    bool has_json_header = length > sizeof(uint64_t) && bytes[sizeof(uint64_t)] == '{';
    if (has_json_header || string_ends_with(file->path, ".safetensors"))
        return safetensors_parse(bytes, length, name, &file->layout, err);
    return error_set(err, "it is not a %s file", FORMATS);
}

/* Integers hold several elements of 4 bits each, along the last dimension. Raw bytes hold one, as
 * ml_dtypes saves them. */
static bool unpack(tensor_file *file, tl_error *err) {
    tensor_layout *layout = &file->layout;
    int64_t each = layout->type->bits / file->stated->bits;
    if (layout->column_major || (layout->big_endian && layout->type->size > 1) || !layout->rank)
        return error_set(err,
                         "only rows of little-endian integers, in C's order, can be read as %s",
                         file->stated->name);
    layout->dims[layout->rank - 1] *= each;
    layout->count *= each;
    return true;
}

static bool apply_stated_type(tensor_file *file, tl_error *err) {
    tensor_layout *layout = &file->layout;
    if (!file->stated)
        return !layout->type->is_raw ||
               error_set(err,
                         "it holds raw bytes, as NumPy saves a type that it lacks; say which, as "
                         "in %s@%s",
                         file->source, layout->type->size == 2 ? "bf16" : "f8e4m3");
    bool is_small = file->stated->bits < 8;
    bool holds_several = is_small && !layout->type->is_float && !layout->type->is_raw;
    layout->is_unpacked = is_small && layout->type->is_raw;
    if (holds_several && !unpack(file, err))
        return false;
    if (!holds_several && (layout->is_unpacked ? 8 : file->stated->bits) != layout->type->bits)
        return error_set(err, "its elements are %s, whose bits cannot be read as %s",
                         layout->blocks ? layout->blocks : layout->type->name, file->stated->name);
    layout->type = file->stated;
    layout->blocks = NULL;
    return true;
}

/* Closes the descriptor. */
static void *map_whole(int fd, const char *path, size_t *length, tl_error *err) {
    struct stat info;
    bool regular = fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
    *length = regular ? (size_t)info.st_size : 0;
    void *bytes = *length ? mmap(NULL, *length, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    const char *why = !regular ? "not a regular file" : !*length ? "it is empty" : strerror(errno);
    close(fd);
    if (bytes != MAP_FAILED)
        return bytes;
    error_set(err, "cannot read %s: %s", path, why);
    return NULL;
}

/* The bytes of the file that holds the tensor. Those out of an archive stay mapped. */
static const void *map_tensor(tensor_file *file, size_t *length, tl_error *err) {
    if (!file->extracted) {
        int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0)
            error_set(err, "cannot read %s: %s", file->path, strerror(errno));
        void *bytes = fd < 0 ? NULL : map_whole(fd, file->path, length, err);
        if (!bytes || !tensor_archive_has_magic(bytes, *length))
            return bytes;
        munmap(bytes, *length);
        if ((fd = tensor_archive_extract(file->path, file->name, err)) < 0)
            error_prefix(err, "%s", file->path);
        else
            file->extracted = map_whole(fd, file->source, &file->extracted_length, err);
    }
    *length = file->extracted_length;
    return file->extracted;
}

/* Fills in what follows `stated`, and copies the elements if they are still `count`. */
static bool read_through(tensor_file *file, dtype type, void *data, int64_t count, tl_error *err) {
    size_t length = 0;
    const void *bytes = map_tensor(file, &length, err);
    if (!bytes)
        return false;
    bool ok = (parse(file, bytes, length, err) && apply_stated_type(file, err)) ||
              error_prefix(err, "%s", file->path);
    if (ok)
        summarise(file, bytes, type, file->layout.count == count ? data : NULL);
    if (!file->extracted)
        munmap((void *)bytes, length);
    return ok;
}

/* A large model comes in shards, with an index that says which one holds a tensor. */
static bool follow_index(tensor_file *file, tl_error *err) {
    json_error_t problem;
    arena pool = {0};
    const char *contents = text_file_read_up_to(&pool, file->path, LARGEST_INDEX, err);
    bool was_read = contents;
    json_t *index = was_read ? json_loads(contents, 0, &problem) : NULL;
    arena_free(&pool);
    if (!was_read)
        return false;
    json_t *shard =
        index ? safetensors_member(json_object_get(index, "weight_map"), file->name, err) : NULL;
    if (!index)
        error_set(err, "%s", problem.text);
    bool ok = (shard && (json_is_string(shard) || error_set(err, "the tensor has no file"))) ||
              error_prefix(err, "%s", file->path);
    if (ok)
        file->path = path_join(&opened.pool, path_folder(&opened.pool, file->path),
                               json_string_value(shard));
    json_decref(index);
    return ok;
}

/* Both a path and a name may hold colons: the first one that follows a file divides them. */
static void split_source(tensor_file *file) {
    const char *whole = file->source, *at = strrchr(whole, '@');
    if (at && !file_exists(whole) && (file->stated = stored_type_named(at + 1)))
        whole = arena_copy(&opened.pool, whole, (size_t)(at - whole));
    file->path = whole;
    if (file_exists(whole))
        return;
    for (const char *colon = whole; (colon = strchr(colon, ':')); colon++) {
        const char *path = arena_copy(&opened.pool, whole, (size_t)(colon - whole));
        if (file_exists(path)) {
            file->path = path;
            file->name = colon + 1;
            return;
        }
    }
}

static bool check_values(const tensor_file *file, tl_error *err) {
    return file->least <= file->most ||
           error_set(err, "%s holds no finite value, so it could show no fault", file->source);
}

const tensor_file *tensor_file_open(const char *source, tl_error *err) {
    for (size_t i = 0; i < opened.files.count; i++)
        if (string_equal(opened.files.items[i]->source, source))
            return opened.files.items[i];
    tensor_file *file = arena_alloc(&opened.pool, 1, sizeof(*file));
    file->source = arena_string(&opened.pool, source);
    split_source(file);
    if ((string_ends_with(file->path, INDEX) && !follow_index(file, err)) ||
        !read_through(file, DTYPE_F64, NULL, 0, err) || !check_values(file, err))
        return NULL;
    ARRAY_PUSH(&opened.files, file);
    return file;
}

bool tensor_file_copy(const tensor_file *file, dtype type, void *data, tl_error *err) {
    tensor_file now = *file;
    return read_through(&now, type, data, file->layout.count, err) &&
           (digest_equal(now.hash, file->hash) ||
            error_set(err, "%s has changed since this run began", file->source));
}
