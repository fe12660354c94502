#include "harness/load/checkout.h"

#include "base/file.h"
#include "base/process.h"
#include "base/tree_copy.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GIT_SECONDS = 600 };

/* In a hook, git's variables would name another repository. The settings keep a private index from
 * leaving traces, and large files that live on a server from being downloaded. */
static const char *const GIT[] = {"env",           "-u", "GIT_DIR",        "-u",
                                  "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "GIT_LFS_SKIP_SMUDGE=1"};
static const char *const SETTINGS[] = {"core.splitIndex=false", "core.fsmonitor=false",
                                       "core.sparseCheckout=false", "core.hooksPath=/dev/null",
                                       "core.warnAmbiguousRefs=false"};

/* Runs git in `folder`, with the private `index` unless that is NULL. Appends what it prints. */
static bool git(const char *folder, const char *index, const char *const *words, text *out,
                tl_error *err) {
    arena pool = {0};
    string_list argv = {0};
    for (size_t i = 0; i < COUNT_OF(GIT); i++)
        ARRAY_PUSH(&argv, GIT[i]);
    if (index)
        ARRAY_PUSH(&argv, arena_format(&pool, "GIT_INDEX_FILE=%s", index));
    ARRAY_PUSH(&argv, "git");
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        ARRAY_PUSH(&argv, "-c");
        ARRAY_PUSH(&argv, SETTINGS[i]);
    }
    ARRAY_PUSH(&argv, "-C");
    ARRAY_PUSH(&argv, folder);
    for (const char *const *word = words; *word; word++)
        ARRAY_PUSH(&argv, *word);
    ARRAY_PUSH(&argv, NULL);
    int code = 0;
    bool ok = process_run(argv.items, GIT_SECONDS, out, &code, err) &&
              (code == 0 || error_set(err, "git %s: %.*s", words[0],
                                      (int)strcspn(text_string(out), "\n"), text_string(out)));
    free(argv.items);
    arena_free(&pool);
    return ok;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The last line that git prints, for warnings come first; NULL if it fails. */
static const char *git_line(arena *pool, const char *folder, const char *index,
                            const char *const *words, tl_error *err) {
    text out = {0};
    bool ok = git(folder, index, words, &out, err);
    const char *all = string_trim(pool, text_string(&out), out.length), *last = strrchr(all, '\n');
    text_free(&out);
    return !ok ? NULL : last ? last + 1 : all;
}

const char *checkout_find_root(arena *pool, const char *path, tl_error *err) {
    const char *root = git_line(pool, path_folder(pool, path_resolve(pool, path)), NULL,
                                WORDS("rev-parse", "--show-toplevel"), err);
    if (!root)
        error_prefix(err, "cannot find the git repository of %s", path);
    return root;
}

static bool refuse_revision(arena *pool, const char *root, const char *revision, tl_error *err) {
    const char *remote = arena_format(pool, "origin/%s", revision);
    if (git_line(pool, root, NULL, WORDS("rev-parse", "--verify", remote), err))
        return error_set(err, "git knows no commit '%s'; did you mean '%s'?", revision, remote);
    bool shallow = string_equal(
        git_line(pool, root, NULL, WORDS("rev-parse", "--is-shallow-repository"), err), "true");
    return error_set(err, "git knows no commit '%s'%s", revision,
                     shallow ? "; this clone is shallow, so fetch it first (`git fetch "
                               "--unshallow`, or fetch-depth: 0 on GitHub)"
                             : "");
}

static bool extract(arena *pool, const checkout *c, tl_error *err);

/* One that the work tree lacks stays empty. A kernel that needs it then fails to build. */
static void extract_submodules(arena *pool, const checkout *c, const text *entries) {
    static const char MODE[] = "160000 ";
    const char *start = text_string(entries);
    for (const char *entry = start; entry < start + entries->length; entry += strlen(entry) + 1) {
        const char *tab = strchr(entry, '\t'), *id = entry + strlen(MODE);
        if (!tab || !string_starts_with(entry, MODE))
            continue;
        checkout inner = {.root = path_join(pool, c->root, tab + 1),
                          .commit = arena_copy(pool, id, strcspn(id, " ")),
                          .folder = path_join(pool, c->folder, tab + 1),
                          .index = arena_format(pool, "%s-inner", c->index)};
        tl_error absent;
        extract(pool, &inner, &absent);
    }
}

/* A link that leaves the checkout is read as in the work tree, and led back if it can be. */
static bool redirect_links(arena *pool, const checkout *c, const text *entries, tl_error *err) {
    const tree_copy tree = {.work_tree = c->root, .copy = c->folder};
    const char *start = text_string(entries);
    for (const char *entry = start; entry < start + entries->length; entry += strlen(entry) + 1) {
        const char *tab = strchr(entry, '\t');
        if (!tab || !string_starts_with(entry, "120000 "))
            continue;
        char target[PATH_MAX] = "";
        const char *link = path_join(pool, c->folder, tab + 1);
        if (readlink(link, target, sizeof(target) - 1) < 0 ||
            path_is_within(c->folder, path_join(pool, path_folder(pool, link), target)))
            continue;
        const char *folder = path_folder(pool, path_join(pool, c->root, tab + 1)),
                   *turned = tree_copy_path(pool, &tree, path_join(pool, folder, target));
        if (unlink(link) != 0 || symlink(turned, link) != 0)
            return error_set(err, "cannot make the link %s: %s", tab + 1, strerror(errno));
    }
    return true;
}

/* Not `git archive`, which leaves out what is marked export-ignore. */
static bool extract(arena *pool, const checkout *c, tl_error *err) {
    text entries = {0};
    const char *prefix = arena_format(pool, "--prefix=%s/", c->folder);
    bool ok = git_line(pool, c->root, c->index, WORDS("read-tree", c->commit), err) &&
              git_line(pool, c->root, c->index, WORDS("checkout-index", "--all", prefix), err) &&
              git(c->root, c->index, WORDS("ls-files", "--stage", "-z"), &entries, err);
    if (ok)
        extract_submodules(pool, c, &entries);
    ok = ok && redirect_links(pool, c, &entries, err);
    text_free(&entries);
    return ok;
}

bool checkout_make(arena *pool, const char *root, const char *revision, const char *scratch,
                   checkout *out, tl_error *err) {
    const char *wanted = arena_format(pool, "%s^{commit}", revision);
    *out = (checkout){.root = root,
                      .commit =
                          git_line(pool, root, NULL,
                                   WORDS("rev-parse", "--verify", "--end-of-options", wanted), err),
                      .folder = path_resolve(pool, path_join(pool, scratch, "tree")),
                      .index = path_resolve(pool, path_join(pool, scratch, "index"))};
    return out->commit ? extract(pool, out, err) : refuse_revision(pool, root, revision, err);
}

/* An entry whose file is out of date makes git read the work tree, so any id will do for it. That
 * finds a file that was moved without git's knowledge too. */
static bool find_old_name(arena *pool, const checkout *c, const char *name, const char **old,
                          tl_error *err) {
    text records = {0};
    const char *entry = arena_format(pool, "100644,%s,%s", c->commit, name);
    bool ok =
        git_line(pool, c->root, c->index,
                 WORDS("update-index", "--add", "--replace", "--cacheinfo", entry), err) &&
        git(c->root, c->index,
            WORDS("diff-index", "-M", "-l0", "--diff-filter=R", "--name-status", "-z", c->commit),
            &records, err);
    string_list fields = {0}; /* three a rename: its score, and both names */
    for (size_t at = 0; ok && at < records.length; at += strlen(records.data + at) + 1)
        ARRAY_PUSH(&fields, records.data + at);
    for (size_t i = 2; i < fields.count; i += 3)
        if (string_equal(fields.items[i], name))
            *old = arena_string(pool, fields.items[i - 1]);
    free(fields.items);
    text_free(&records);
    return ok;
}

bool checkout_locate(arena *pool, const checkout *from, const char *path, const char **copy,
                     tl_error *err) {
    /* A link keeps its own folder, for its header and its includes are looked for there. */
    const char *as_named =
        path_join(pool, path_resolve(pool, path_folder(pool, path)), path_name(path));
    const char *prefix = arena_format(pool, "%s/", from->root),
               *whole = string_starts_with(as_named, prefix) ? as_named : path_resolve(pool, path);
    if (!string_starts_with(whole, prefix))
        return error_set(err, "%s lies outside the work tree %s", path, from->root);
    const char *name = whole + strlen(prefix), *old = NULL;
    if (file_exists(path_join(pool, from->folder, name)))
        old = name;
    else if (!find_old_name(pool, from, name, &old, err))
        return false;
    *copy = old ? path_join(pool, from->folder, old) : NULL;
    return true;
}

bool checkout_list_changes(arena *pool, const checkout *from, string_list *names, tl_error *err) {
    text records = {0};
    bool ok = git(from->root, NULL, WORDS("diff-index", "--name-only", "-z", from->commit, "--"),
                  &records, err);
    for (size_t at = 0; ok && at < records.length; at += strlen(records.data + at) + 1)
        ARRAY_PUSH(names, arena_string(pool, records.data + at));
    text_free(&records);
    return ok;
}

bool checkout_ignores(const checkout *from, const char *name) {
    text unused = {0};
    tl_error it_does_not;
    bool ignores = git(from->root, NULL, WORDS("check-ignore", "--", name), &unused, &it_does_not);
    text_free(&unused);
    return ignores;
}
