/* new: a starter kernel, or a header for somebody's own. */
#include "harness/cli/cli.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/cli/case_flags.h"
#include "harness/draft/draft.h"
#include "harness/draft/starter.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_load.h"
#include "harness/load/op_lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name, *extension;
    language id;
} LANGUAGES[] = {{"cuda", ".cu", LANGUAGE_CUDA},
                 {"hip", ".hip", LANGUAGE_HIP},
                 {"opencl", ".cl", LANGUAGE_OPENCL},
                 {"glsl", ".comp", LANGUAGE_GLSL},
                 {"portable", ".tl", LANGUAGE_PORTABLE}};

/* What is to be written. */
typedef struct {
    const op_spec *op;
    unsigned dtypes;
    kernel_text source;
    const char *header; /* its YAML */
    text file;
    const char *stream; /* an --output that is a pipe or the like, and so names no file */
} product;

static bool is_yaml(const char *path) {
    return string_ends_with(path, ".yaml") || string_ends_with(path, ".yml");
}

/* From --lang, or else from the extension of `path`, which may be NULL. The two must agree. */
static bool choose_language(const options *o, const char *path, language *out, tl_error *err) {
    const char *names[COUNT_OF(LANGUAGES)];
    language of_path = LANGUAGE_COUNT;
    bool has_extension = path && language_of_path(path, &of_path);
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++) {
        names[i] = LANGUAGES[i].name;
        *out = LANGUAGES[i].id;
        if (o->lang ? string_equal(o->lang, names[i]) : has_extension && of_path == *out)
            return !path || (has_extension && of_path == *out) ||
                   error_set(err, "%s must end in %s to be read as %s", path,
                             LANGUAGES[i].extension, names[i]);
    }
    if (o->lang)
        return error_unknown_name(err, "language", o->lang, names, COUNT_OF(names));
    if (path)
        return error_set(err, "%s is not a .cu, .hip, .cl, .comp or .tl file", path);
    return error_set(err, "say which language, with --lang cuda, hip, opencl, glsl or portable");
}

static bool make_starter(options *o, product *p, tl_error *err) {
    if (!p->op)
        return error_set(err, "say which op; `tlbench list ops` shows them");
    if (o->entry)
        return error_set(err, "--entry goes with --from");
    starter s = {.op = p->op, .dtypes = p->dtypes ? p->dtypes : 1U << p->op->default_dtype};
    if (!choose_language(o, o->output, &s.language, err))
        return false;
    if (s.language != LANGUAGE_PORTABLE && s.dtypes & (s.dtypes - 1))
        return error_set(err, "give one --dtype; only a portable starter serves several");
    if (!starter_write(&s, &p->file))
        cli_warn("%s has no starter, so the kernel's body is empty", p->op->name);
    int line = 0;
    p->source = (kernel_text){.language = s.language, .text = arena_string(&o->pool, p->file.data)};
    p->header = header_comment_find(&o->pool, p->source.text, &line);
    return true;
}

/* As the file that is being written must name it. */
static const char *source_path(options *o) {
    const char *folder = o->output ? path_folder(&o->pool, o->output) : ".";
    if (string_equal(folder, path_folder(&o->pool, o->from)))
        return path_name(o->from);
    return string_equal(folder, ".") ? o->from : path_absolute(&o->pool, o->from);
}

static void write_path(const char *key, const char *path, text *out) {
    bool is_plain = !strpbrk(path, " #:'\"[]{},&*!|>%@`?") && *path != '-';
    text_printf(out, "%s: %s", key, is_plain ? "" : "'");
    for (const char *c = path; *c; c++)
        text_printf(out, *c == '\'' ? "%c'" : "%c", *c);
    text_append(out, is_plain ? "\n" : "'\n");
}

/* A .yaml file that names the source, or a copy of the source under its header. */
static bool frame_draft(options *o, product *p, tl_error *err) {
    language copy = LANGUAGE_COUNT;
    if (!o->output || is_yaml(o->output)) {
        write_path("source", source_path(o), &p->file);
        text_append(&p->file, p->header);
        return true;
    }
    int line = 0;
    if (!language_of_path(o->output, &copy) || copy != p->source.language)
        return error_set(err, "--output must end in .yaml, or in %s for a copy with the header",
                         path_extension(o->from));
    if (header_comment_find(&o->pool, p->source.text, &line))
        return error_set(err, "%s already has a header", o->from);
    const char *folder = path_folder(&o->pool, source_path(o));
    text_printf(&p->file, "/* tlbench\n%s", p->header);
    if (!string_equal(folder, "."))
        write_path("include", folder, &p->file);
    text_printf(&p->file, "*/\n%s", p->source.text);
    return true;
}

static bool make_draft(options *o, product *p, tl_error *err) {
    draft_request r = {.path = o->from, .op = p->op, .entry = o->entry, .dtypes = p->dtypes};
    text header = {0};
    bool ok = choose_language(o, o->from, &r.language, err) &&
              (r.contents = text_file_read(&o->pool, o->from, err)) &&
              draft_header(&r, &header, err);
    p->header = text_finish(&header, &o->pool);
    p->source = (kernel_text){.language = r.language, .text = r.contents};
    return ok && frame_draft(o, p, err);
}

static bool describe_launch(options *o, const product *p, text *out, tl_error *err) {
    kernel *k = arena_alloc(&o->pool, 1, sizeof(*k));
    *k = (kernel){.name = o->from ? o->from : "the starter", .source = p->source};
    k->source.path = k->name;
    /* A key or the opening of a comment comes before the header. */
    const node *header = document_parse(&o->pool, p->header, "the draft", 2, err);
    kernel_loader loader = {.pool = &o->pool, .overrides = &o->defines};
    test_case c;
    return header && header_read(&loader, header, k, err) &&
           (k->override_count == o->defines.count ||
            error_set(err, "-D gives a name that neither the header nor the source has")) &&
           cli_single_case(o, k->op, k, (dtype)__builtin_ctz(k->dtypes), 1, &c, err) &&
           kernel_admits(k, &c, NULL, err) &&
           cli_describe_launch(k, &c, &(device_info){0}, out, err);
}

static int dry_run(options *o, const product *p) {
    text out = {0};
    tl_error err;
    if (o->from) {
        write_path("source", o->from, &out);
        text_printf(&out, "%s\n", p->header);
    }
    int code = describe_launch(o, p, &out, &err) ? EXIT_PASSED : cli_fail(EXIT_USAGE, &err);
    return cli_write(&(options){0}, &out, code);
}

static int deliver(const options *o, product *p) {
    int fd = o->output ? open(o->output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    if (o->output && fd < 0) {
        cli_warn("cannot create %s: %s", o->output, strerror(errno));
        return EXIT_USAGE;
    }
    if (o->output)
        close(fd);
    int code = cli_write(&(options){.id = VERB_NEW, .output = o->output ? o->output : p->stream},
                         &p->file, EXIT_PASSED);
    if (o->output && code != EXIT_PASSED)
        unlink(o->output);
    if (o->from && strstr(p->header, "TODO_"))
        cli_warn("the draft is not complete: replace each TODO_, and look at each CHECK");
    else if (o->model && o->output && code == EXIT_PASSED)
        cli_warn("wrote %s; next, run `tlbench run --suite %s`", o->output, o->output);
    else if (o->output && code == EXIT_PASSED)
        cli_warn("wrote %s; %s `tlbench check %s`", o->output,
                 o->from ? "look at each CHECK, then run" : "next, run", o->output);
    return code;
}

static bool read_flags(const options *o, product *p, tl_error *err) {
    if (!cli_most_operands(o, o->op ? 0 : 1, err) || !cli_dtypes(o, &p->dtypes, err))
        return false;
    if ((o->sets.count || o->defines.count) && !o->dry_run)
        return error_set(err, "--set and -D go with --dry-run here");
    const char *name = o->operands.count ? o->operands.items[0] : o->op;
    if (name && !(p->op = op_find(name, err)))
        return false;
    dtype unused = DTYPE_F32;
    for (size_t i = 0; p->op && i < o->dtypes.count; i++)
        if (!op_parse_dtype(p->op, o->dtypes.items[i], &unused, err))
            return false;
    return true;
}

static int write_model_suite(options *o, product p) {
    tl_error err;
    bool alone =
        !o->operands.count && !o->op && !o->from && !o->lang && !o->entry && !o->defines.count;
    bool ok =
        (alone ||
         error_set(&err, "--model writes a suite, and takes only --set, --dtype and --output")) &&
        cli_model_suite(o, &p.file, &err);
    int code = !ok ? cli_fail(EXIT_USAGE, &err) : deliver(o->dry_run ? &(options){0} : o, &p);
    text_free(&p.file);
    return code;
}

/* A header names a user's op by its file, as seen from where the header lies. */
static void name_op_file(options *o, product *p) {
    const char *source = p->op->own->source,
               *folder = o->output ? path_folder(&o->pool, o->output) : ".";
    const char *line = arena_format(&o->pool, "op: %s\n", p->op->name),
               *at = strstr(p->file.data, line);
    text renamed = {0};
    if (!at)
        return;
    text_append_bytes(&renamed, p->file.data, (size_t)(at - p->file.data));
    write_path("op",
               string_equal(folder, path_folder(&o->pool, source))
                   ? arena_format(&o->pool, "./%s", path_name(source))
               : string_equal(folder, ".") ? source
                                           : path_absolute(&o->pool, source),
               &renamed);
    text_append(&renamed, at + strlen(line));
    text_free(&p->file);
    p->file = renamed;
    if ((at = strstr(p->header, line)))
        p->header = arena_format(&o->pool, "%.*sop: %s\n%s", (int)(at - p->header), p->header,
                                 source, at + strlen(line));
}

int cli_new(options *o) {
    product p = {0};
    if (o->output && path_is_stream(o->output))
        p.stream = o->output, o->output = NULL;
    if (o->model)
        return write_model_suite(o, p);
    tl_error err;
    bool ok = read_flags(o, &p, &err) && (o->from ? make_draft : make_starter)(o, &p, &err);
    if (ok && p.op && p.op->own)
        name_op_file(o, &p);
    int code = !ok ? cli_fail(EXIT_USAGE, &err) : o->dry_run ? dry_run(o, &p) : deliver(o, &p);
    text_free(&p.file);
    return code;
}
