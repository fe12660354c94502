#include "harness/commands/new.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/commands/described_cases.h"
#include "harness/commands/model_cases.h"
#include "harness/draft/draft.h"
#include "harness/draft/python_starter.h"
#include "harness/draft/starter.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_load.h"
#include "harness/load/op_lookup.h"
#include "harness/report/preview.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What is to be written. */
typedef struct {
    const new_request *request;
    arena *pool;
    const char *path; /* the file to create; NULL if the output is a pipe or the like */
    const op_spec *op;
    kernel_text source;
    const char *header; /* its YAML */
    text file;
} product;

static bool is_yaml(const char *path) {
    return string_ends_with(path, ".yaml") || string_ends_with(path, ".yml");
}

bool new_language_parse(const char *name, new_request *out, tl_error *err) {
    language offered[LANGUAGE_COUNT];
    const char *names[LANGUAGE_COUNT + 1];
    size_t count = languages_with_starters(offered);
    out->in_triton = string_equal(name, names[count] = TRITON_NAME);
    out->language = LANGUAGE_PYTHON;
    for (size_t i = 0; i < count && !out->in_triton; i++) {
        out->language = offered[i];
        if (string_equal(name, names[i] = LANGUAGES[offered[i]].name))
            return true;
    }
    return out->in_triton || error_unknown_name(err, "language", name, names, count + 1);
}

static void append_choice(size_t index, size_t count, const char *choice, text *out) {
    text_printf(out, "%s%s", !index ? "" : index + 1 < count ? ", " : " or ", choice);
}

static bool ask_for_language(const char *path, tl_error *err) {
    language offered[LANGUAGE_COUNT];
    text choices = {0};
    size_t count = languages_with_starters(offered);
    for (size_t i = 0; i < count; i++) {
        const language_info *row = &LANGUAGES[offered[i]];
        append_choice(i, count + !path, path ? row->extensions[0] : row->name, &choices);
    }
    if (!path)
        append_choice(count, count + 1, TRITON_NAME, &choices);
    if (path)
        error_set(err, "%s is not a %s file", path, text_string(&choices));
    else
        error_set(err, "say which language, with --lang %s", text_string(&choices));
    text_free(&choices);
    return false;
}

/* The request's, or else that of the extension of `path`, which may be NULL. The two must agree. */
static bool choose_language(const new_request *request, const char *path, language *out,
                            tl_error *err) {
    language of_path = LANGUAGE_COUNT;
    bool has_extension = path && language_of_path(path, &of_path);
    *out = request->has_language ? request->language : of_path;
    if (*out == LANGUAGE_COUNT || !LANGUAGES[*out].has_starter)
        return ask_for_language(request->has_language ? NULL : path, err);
    return !path || (has_extension && of_path == *out) ||
           error_set(err, "%s must end in %s to be read as %s", path, LANGUAGES[*out].extensions[0],
                     LANGUAGES[*out].name);
}

static bool make_starter(product *p, tl_error *err) {
    if (!p->op)
        return error_set(err, "say which op; `tlbench list ops` shows them");
    if (p->request->entry)
        return error_set(err, "--entry goes with --from");
    starter s = {.op = p->op,
                 .dtypes = p->request->dtypes ? p->request->dtypes : 1U << p->op->default_dtype};
    if (!choose_language(p->request, p->path, &s.language, err))
        return false;
    bool is_python = s.language == LANGUAGE_PYTHON;
    if (s.language != LANGUAGE_PORTABLE && !is_python && s.dtypes & (s.dtypes - 1))
        return error_set(
            err, "give one --dtype; only a portable starter serves several, or one in Python");
    if (s.language == LANGUAGE_METAL && s.dtypes & 1U << DTYPE_F64)
        return error_set(err, "Metal has no f64");
    if (!(is_python ? python_starter_write(s.op, s.dtypes, p->request->in_triton, &p->file)
                    : starter_write(&s, &p->file)))
        request_warn(&p->request->common, "%s has no starter, so the kernel's body is empty",
                     p->op->name);
    int line = 0;
    p->source = (kernel_text){.language = s.language, .text = arena_string(p->pool, p->file.data)};
    p->header = (is_python ? header_comment_find_python
                           : header_comment_find)(p->pool, p->source.text, &line);
    return true;
}

/* As the file that is being written must name it. */
static const char *source_path(const product *p) {
    const char *folder = p->path ? path_folder(p->pool, p->path) : ".";
    if (string_equal(folder, path_folder(p->pool, p->request->from)))
        return path_name(p->request->from);
    return string_equal(folder, ".") ? p->request->from : path_absolute(p->pool, p->request->from);
}

static void write_path(const char *key, const char *path, text *out) {
    bool is_plain = !strpbrk(path, " #:'\"[]{},&*!|>%@`?") && *path != '-';
    text_printf(out, "%s: %s", key, is_plain ? "" : "'");
    for (const char *c = path; *c; c++)
        text_printf(out, *c == '\'' ? "%c'" : "%c", *c);
    text_append(out, is_plain ? "\n" : "'\n");
}

/* A .yaml file that names the source, or a copy of the source under its header. */
static bool frame_draft(product *p, tl_error *err) {
    language copy = LANGUAGE_COUNT;
    if (!p->path || is_yaml(p->path)) {
        write_path("source", source_path(p), &p->file);
        text_append(&p->file, p->header);
        return true;
    }
    int line = 0;
    if (!language_of_path(p->path, &copy) || copy != p->source.language)
        return error_set(err, "--output must end in .yaml, or in %s for a copy with the header",
                         path_extension(p->request->from));
    if (header_comment_find(p->pool, p->source.text, &line))
        return error_set(err, "%s already has a header", p->request->from);
    const char *folder = path_folder(p->pool, source_path(p));
    text_printf(&p->file, "/* tlbench\n%s", p->header);
    if (!string_equal(folder, "."))
        write_path("include", folder, &p->file);
    text_printf(&p->file, "*/\n%s", p->source.text);
    return true;
}

static bool make_draft(product *p, tl_error *err) {
    draft_request r = {.path = p->request->from,
                       .op = p->op,
                       .entry = p->request->entry,
                       .dtypes = p->request->dtypes};
    text header = {0};
    bool ok =
        choose_language(p->request, p->request->from, &r.language, err) &&
        (r.language != LANGUAGE_PYTHON ||
         error_set(
             err,
             "a Python function needs no draft: its header is `# tlbench` and `# op: NAME`")) &&
        (r.contents = text_file_read(p->pool, p->request->from, err)) &&
        draft_header(&r, &header, err);
    p->header = text_finish(&header, p->pool);
    p->source = (kernel_text){.language = r.language, .text = r.contents};
    return ok && frame_draft(p, err);
}

/* A header names a user's op by its file, as seen from where the header lies. */
static void name_op_file(product *p) {
    const char *source = p->op->own->source,
               *folder = p->path ? path_folder(p->pool, p->path) : ".";
    const char *line = arena_format(p->pool, "op: %s\n", p->op->name),
               *at = strstr(p->file.data, line);
    text renamed = {0};
    if (!at)
        return;
    text_append_bytes(&renamed, p->file.data, (size_t)(at - p->file.data));
    write_path("op",
               string_equal(folder, path_folder(p->pool, source))
                   ? arena_format(p->pool, "./%s", path_name(source))
               : string_equal(folder, ".") ? source
                                           : path_absolute(p->pool, source),
               &renamed);
    text_append(&renamed, at + strlen(line));
    text_free(&p->file);
    p->file = renamed;
    if ((at = strstr(p->header, line)))
        p->header = arena_format(p->pool, "%.*sop: %s\n%s", (int)(at - p->header), p->header,
                                 source, at + strlen(line));
}

static bool check_dtypes(const product *p, tl_error *err) {
    dtype unused = DTYPE_F32;
    for (unsigned left = p->op ? p->request->dtypes : 0; left; left &= left - 1)
        if (!op_parse_dtype(p->op, DTYPES[__builtin_ctz(left)].name, &unused, err))
            return false;
    return true;
}

static bool make_kernel_file(product *p, tl_error *err) {
    const new_request *request = p->request;
    if ((request->params.count || request->overrides.count) && !request->dry_run)
        return error_set(err, "--set and -D go with --dry-run here");
    if ((request->op && !(p->op = op_find(request->op, err))) || !check_dtypes(p, err) ||
        !(request->from ? make_draft : make_starter)(p, err))
        return false;
    if (p->op && p->op->own)
        name_op_file(p);
    return true;
}

static bool make_suite(product *p, const case_request *cases, tl_error *err) {
    const new_request *request = p->request;
    if (request->op || request->from || request->has_language || request->entry ||
        request->overrides.count)
        return error_set(err, "--model writes a suite, and takes only --set, --dtype and --output");
    return model_cases_write(p->pool, request->model, cases, &p->file, err);
}

static bool plan_launch(const product *p, const case_request *cases, planned_launch *out,
                        tl_error *err) {
    const new_request *request = p->request;
    kernel *k = arena_alloc(p->pool, 1, sizeof(*k));
    *k = (kernel){.name = request->from ? request->from : "the starter", .source = p->source};
    k->source.path = k->name;
    out->k = k;
    /* A key or the opening of a comment comes before the header. */
    const node *header = document_parse(p->pool, p->header, "the draft", 2, err);
    kernel_loader loader = {.pool = p->pool, .overrides = &request->overrides};
    return header && header_read(&loader, header, k, err) &&
           (k->override_count == request->overrides.count ||
            error_set(err, "-D gives a name that neither the header nor the source has")) &&
           described_case(cases, k->op, k, (dtype)__builtin_ctz(k->dtypes), 1, &out->c, err) &&
           kernel_admits(k, &out->c, NULL, err) &&
           kernel_bind(p->pool, k, &out->c, &(device_info){0}, &out->bound, err);
}

static void give_text(command_outcome *out, text *contents) {
    out->kind = OUTCOME_TEXT;
    out->contents = text_finish(contents, &out->pool);
}

static void preview_launch(const product *p, const case_request *cases, command_outcome *out) {
    planned_launch *launch = arena_alloc(p->pool, 1, sizeof(*launch));
    text shown = {0};
    tl_error err;
    if (p->request->from) {
        write_path("source", p->request->from, &shown);
        text_printf(&shown, "%s\n", p->header);
    }
    if (plan_launch(p, cases, launch, &err))
        report_launch(launch, &shown);
    else
        outcome_fail(out, EXIT_USAGE, &err);
    give_text(out, &shown);
}

static void create_file(const product *p, command_outcome *out) {
    tl_error err;
    int fd = open(p->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) {
        error_set(&err, "cannot create %s: %s", p->path, strerror(errno));
        outcome_fail(out, EXIT_USAGE, &err);
        return;
    }
    close(fd);
    if (!outcome_save(out, &p->file, &err)) {
        unlink(p->path);
        outcome_fail(out, EXIT_NOT_RUN, &err);
    }
}

static void deliver(product *p, command_outcome *out) {
    const new_request *request = p->request;
    const common_request *common = &request->common;
    if (p->path)
        create_file(p, out);
    else
        give_text(out, &p->file);
    if (out->has_error)
        return;
    if (request->from && strstr(p->header, "TODO_"))
        request_warn(common,
                     "the draft is not complete: replace each TODO_, and look at each CHECK");
    else if (p->path && request->model)
        request_warn(common, "wrote %s; next, run `tlbench run --suite %s`", p->path, p->path);
    else if (p->path)
        request_warn(common, "wrote %s; %s `tlbench check %s`", p->path,
                     request->from ? "look at each CHECK, then run" : "next, run", p->path);
}

static bool keep_only_point(arena *pool, case_request *cases, tl_error *err) {
    sweep_points points = {0};
    if (!sweep_points_of(pool, cases, &points, err))
        return false;
    *cases = points.items[0].cases;
    return points.count == 1 || error_set(err, "`new` takes one value for each parameter; lists "
                                               "and ranges are for run, check and tune");
}

command_outcome command_new(const new_request *request) {
    const char *output = request->common.output;
    case_request cases = {.params = request->params, .dtypes = request->dtypes};
    command_outcome out = outcome_new(&request->common);
    product p = {.request = request,
                 .pool = &out.pool,
                 .path = output && !path_is_stream(output) ? output : NULL};
    tl_error err;
    out.places.output_is_new = true;
    if (!destinations_check(&out.places, &err) || !described_check_sets(&cases, &err) ||
        !keep_only_point(&out.pool, &cases, &err) ||
        !(request->model ? make_suite(&p, &cases, &err) : make_kernel_file(&p, &err)))
        outcome_fail(&out, EXIT_USAGE, &err);
    else if (!request->dry_run)
        deliver(&p, &out);
    else if (request->model)
        give_text(&out, &p.file);
    else
        preview_launch(&p, &cases, &out);
    if (request->dry_run || p.path) /* nothing is left to be saved there */
        out.places.output = NULL;
    text_free(&p.file);
    return out;
}
