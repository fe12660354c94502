#include "harness/commands/file_kinds.h"

#include "base/file.h"
#include "base/language.h"
#include "base/text_file.h"
#include "harness/commands/own_output.h"
#include "harness/load/header_comment.h"

#include <regex.h>
#include <string.h>
#include <sys/stat.h>

enum { START_BYTES = 1 << 18 };

const char *const FILE_KIND_WORDS[FILE_KIND_COUNT] = {
    [FILE_EMPTY] = "an empty file",
    [FILE_REPORT] = "a report",
    [FILE_TEXT] = "a file that tlbench did not write",
    [FILE_DATABASE] = "a database",
    [FILE_TENSORS] = "a tensor file",
    [FILE_CODE] = "a kernel, an op or other code",
    [FILE_YAML] = "a suite, a kernel's header or other YAML",
    [FILE_MODEL] = "a model's config",
    [FILE_BINARY] = "a binary file",
    [FILE_UNREADABLE] = "a file that cannot be read",
};

typedef struct {
    file_kind kind;
    const char *pattern;
} rule;

/* Each list ends with a rule that has no pattern. The first match decides. */
static const rule BY_NAME[] = {
    {FILE_TENSORS, "\\.(npy|npz|pt|pth|safetensors|gguf|index\\.json)$"},
    {FILE_CODE, "\\.(h|hh|hpp|hxx|cxx|inc|inl|tcc|s|metal|wgsl|fut|hlsl)$"},
    {FILE_YAML, "\\.ya?ml$"},
    {FILE_MODEL, "(^|/)config\\.json$"},
    {0}};
static const rule BY_MAGIC[] = {
    {FILE_DATABASE, "^SQLite format 3$"}, {FILE_TENSORS, "^(\x93NUMPY|GGUF)"}, {0}};
static const rule BY_OPENING[] = {
    {FILE_MODEL, "^[[:space:]]*\\{.*\"(model_type|architectures|text_config|weight_map)\" *:"},
    {FILE_YAML, "^[[:space:]]*\\{(.*\"cases\" *:[[:space:]]*\\[|[[:space:]]*\"(op|source)\" *:)"},
    {0}};
static const rule BY_LINE[] = {
    {FILE_CODE,
     "^(# *(include|define|version|pragma|if)|OP_DEFINE|__kernel|__global__|\\.version"
     "|OP *[=:]|def [[:alnum:]_]+\\(|import [[:alnum:]_.]+( as .*)?$|from [^ ]+ import )"},
    {FILE_YAML, "^(cases|include|kernels|source|op) *:"},
    {0}};

static file_kind apply(const rule *rules, int flags, const char *string, file_kind otherwise) {
    for (; rules->pattern; rules++)
        if (string_matches(string, rules->pattern, flags))
            return rules->kind;
    return otherwise;
}

static file_kind kind_by_name(const char *path, file_kind otherwise) {
    language unused = LANGUAGE_COUNT;
    return language_of_path(path, &unused) ? FILE_CODE : apply(BY_NAME, REG_ICASE, path, otherwise);
}

static file_kind kind_of_text(arena *pool, const char *start) {
    int line = 0;
    file_kind opening = apply(BY_OPENING, 0, start, FILE_TEXT);
    if (opening != FILE_TEXT)
        return opening;
    if (header_comment_find(pool, start, &line) || header_comment_find_python(pool, start, &line))
        return FILE_CODE;
    return apply(BY_LINE, REG_NEWLINE, start, FILE_TEXT);
}

static file_kind kind_of_file(arena *pool, const char *path) {
    text raw = {0};
    tl_error ignored;
    bool readable = file_read_start(path, START_BYTES, &raw, &ignored);
    bool is_whole = raw.length < START_BYTES;
    file_kind binary = apply(BY_MAGIC, 0, text_string(&raw), FILE_BINARY);
    const char *start = text_file_decode(pool, &raw, path, &ignored);
    if (!readable || binary != FILE_BINARY)
        return readable ? binary : FILE_UNREADABLE;
    if (start && text_is_own_output(start, is_whole))
        return FILE_REPORT;
    file_kind held = start ? kind_of_text(pool, start) : FILE_BINARY;
    return kind_by_name(path_resolve(pool, path), kind_by_name(path, held));
}

file_kind file_kind_of(const char *path) {
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return FILE_EMPTY;
    arena pool = {0};
    file_kind kind = info.st_size ? kind_of_file(&pool, path) : FILE_EMPTY;
    arena_free(&pool);
    return kind;
}
