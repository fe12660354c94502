#include "base/text_file.h"

#include "base/file.h"

#include <iconv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    dev_t device;
    ino_t inode;
} file_identity;

static struct {
    pthread_mutex_t lock;
    ARRAY(file_identity) files;
    tl_error oversized; /* without a message while there is none */
} read_so_far = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool look_up(const char *path, bool adds) {
    struct stat info;
    bool found = false;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    pthread_mutex_lock(&read_so_far.lock);
    for (size_t i = 0; i < read_so_far.files.count && !found; i++)
        found = read_so_far.files.items[i].device == info.st_dev &&
                read_so_far.files.items[i].inode == info.st_ino;
    if (adds && !found)
        ARRAY_PUSH(&read_so_far.files, (file_identity){info.st_dev, info.st_ino});
    pthread_mutex_unlock(&read_so_far.lock);
    return found;
}

bool text_file_was_read(const char *path) {
    return look_up(path, false);
}

/* iconv takes the order of the bytes from the mark. */
static bool has_utf16_mark(const text *raw) {
    return string_starts_with(text_string(raw), "\xFF\xFE") ||
           string_starts_with(text_string(raw), "\xFE\xFF");
}

static bool convert_from_utf16(text *raw) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return false;
    size_t in_left = raw->length, out_left = raw->length * 2;
    char *converted = xmalloc(out_left), *in = raw->data, *out = converted;
    bool ok = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    iconv_close(converter);
    text_clear(raw);
    text_append_bytes(raw, converted, (size_t)(out - converted));
    free(converted);
    return ok;
}

static void normalise_line_ends(char *string) {
    char *out = string;
    for (const char *in = string; *in; in++) {
        if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
}

char *text_file_read(arena *pool, const char *path, tl_error *err) {
    return text_file_read_up_to(pool, path, LARGEST_TEXT_FILE, err);
}

char *text_file_read_up_to(arena *pool, const char *path, size_t most_bytes, tl_error *err) {
    text raw = {0};
    look_up(path, true);
    if (file_read(path, most_bytes, &raw, err))
        return text_file_decode(pool, &raw, path, err);
    text_free(&raw);
    struct stat info;
    pthread_mutex_lock(&read_so_far.lock);
    if (stat(path, &info) == 0 && (size_t)info.st_size > most_bytes)
        read_so_far.oversized = *err;
    pthread_mutex_unlock(&read_so_far.lock);
    return NULL;
}

bool text_file_check_sizes(tl_error *err) {
    pthread_mutex_lock(&read_so_far.lock);
    bool ok = !read_so_far.oversized.message[0];
    if (!ok)
        *err = read_so_far.oversized;
    read_so_far.oversized.message[0] = '\0';
    pthread_mutex_unlock(&read_so_far.lock);
    return ok;
}

char *text_file_decode(arena *pool, text *raw, const char *path, tl_error *err) {
    bool ok = !has_utf16_mark(raw) || convert_from_utf16(raw) ||
              error_set(err, "%s is neither UTF-8 nor UTF-16 text", path);
    if (ok && strlen(text_string(raw)) != raw->length)
        ok = error_set(err,
                       "%s is not a text file: it holds a NUL byte; save it as UTF-8, or as UTF-16 "
                       "with a byte order mark",
                       path);
    char *contents = text_finish(raw, pool);
    if (!ok)
        return NULL;
    normalise_line_ends(contents);
    return string_starts_with(contents, "\xEF\xBB\xBF") ? contents + 3 : contents;
}
