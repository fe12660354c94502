/* Completion scripts for bash and zsh. They hold every name, so completing runs no program. */
#include "harness/cli/manual.h"

#include "harness/cli/option_table.h"
#include "harness/engine/device_set.h"
#include "harness/load/suite.h"
#include "harness/model/result.h"

#include <stdlib.h>
#include <string.h>

static void gather_names(arena *pool, offer what, const char *placeholder, string_list *names) {
    static const char *const FIXED[] = {[OFFER_STATUSES] = "failing",
                                        [OFFER_BACKENDS_OR_AUTO] = "auto",

                                        [OFFER_FORMATS] = "table|json|csv|markdown|junit|html"};
    size_t op_count = 0;
    const op_spec *ops = what == OFFER_OPS ? op_catalogue(&op_count) : NULL;
    for (size_t i = 0; i < op_count; i++)
        ARRAY_PUSH(names, ops[i].name);
    for (int i = 0; what == OFFER_DTYPES && i < DTYPE_COUNT; i++)
        ARRAY_PUSH(names, DTYPES[i].name);
    for (int i = 0; what == OFFER_PATTERNS && i < PATTERN_COUNT; i++)
        ARRAY_PUSH(names, PATTERN_NAMES[i]);
    for (int i = 0; what == OFFER_STATUSES && i < STATUS_COUNT; i++)
        ARRAY_PUSH(names, STATUS_NAMES[i]);
    language languages[LANGUAGE_COUNT];
    size_t language_count = what == OFFER_LANGUAGES ? languages_with_starters(languages) : 0;
    for (size_t i = 0; i < language_count; i++)
        ARRAY_PUSH(names, LANGUAGES[languages[i]].name);
    if (language_count)
        ARRAY_PUSH(names, TRITON_NAME);
    if (what == OFFER_SUITES)
        suite_builtin_names(pool, names);
    if (what == OFFER_BACKENDS || what == OFFER_BACKENDS_OR_AUTO || what == OFFER_DEVICES)
        backend_names(names);
    if (what == OFFER_WORDS || FIXED[what])
        string_split(pool, what == OFFER_WORDS ? placeholder : FIXED[what], '|', names);
}

/* With spaces between them. */
static const char *offered_names(arena *pool, offer what, const char *placeholder) {
    string_list names = {0};
    text joined = {0};
    gather_names(pool, what, placeholder, &names);
    for (size_t i = 0; i < names.count; i++) {
        text_separate(&joined, " ");
        text_append(&joined, names.items[i]);
    }
    free(names.items);
    return text_finish(&joined, pool);
}

static bool offers_files(offer what) {
    return what == OFFER_FILES || what == OFFER_SUITES || what == OFFER_OPS;
}

static void bash_branch(arena *pool, const char *pattern, offer what, const char *placeholder,
                        text *out) {
    text_printf(out, "        %s) names='%s'%s ;;\n", pattern,
                offered_names(pool, what, placeholder),
                offers_files(what)      ? " paths=-f"
                : what == OFFER_FOLDERS ? " paths=-d"
                                        : "");
}

static void bash_command(arena *pool, verb id, text *out) {
    text flags = {0};
    text_printf(out, "    %s)\n        case $flag,$word in\n", COMMANDS[id].name);
    for (const flag_entry *f = FLAGS; f->name; f++) {
        if (!flag_applies(f, id))
            continue;
        text_separate(&flags, " ");
        text_append(&flags, f->name);
        if (f->kind != TAKES_NOTHING)
            bash_branch(pool, arena_format(pool, "%s,*", f->name), f->offers, f->value, out);
    }
    text_printf(out, "        *,-*) names='%s' ;;\n", text_finish(&flags, pool));
    bash_branch(pool, "*", COMMANDS[id].offers, COMMANDS[id].operands, out);
    text_append(out, "        esac\n        ;;\n");
}

void completion_bash(text *out) {
    arena pool = {0};
    text_append(out, "# shellcheck shell=bash\n"
                     "# Completion for tlbench, from `tlbench print bash`.\n"
                     "_tlbench() {\n"
                     "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}\n"
                     "    local verb=${COMP_WORDS[1]} names='' paths=''\n"
                     "    # Bash makes a word of the sign in --flag=value.\n"
                     "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
                     "    [[ $word == = ]] && word=''\n"
                     "    [[ $flag == -o ]] && flag=--output\n"
                     "    ((COMP_CWORD == 1)) && verb=help\n"
                     "    case $verb in\n"
                     "    help) names='");
    for (verb id = 0; id < VERB_COUNT; id++)
        text_printf(out, "%s ", COMMANDS[id].name);
    text_append(out, "--help --version' ;;\n");
    for (verb id = 0; id < VERB_COUNT; id++)
        bash_command(&pool, id, out);
    text_append(out,
                "    esac\n"
                "    local last=${word##*,} name\n"
                "    COMPREPLY=()\n"
                "    if [[ $paths ]]; then\n"
                "        compopt -o filenames 2>/dev/null\n"
                "        mapfile -t COMPREPLY < <(compgen \"$paths\" -- \"$word\")\n"
                "    fi\n"
                "    for name in $names; do\n"
                "        [[ $name == \"$last\"* ]] && COMPREPLY+=(\"${word%\"$last\"}$name\")\n"
                "    done\n"
                "    return 0\n"
                "}\n"
                "complete -F _tlbench tlbench\n");
    arena_free(&pool);
}

/* Text for a field of a spec of _arguments or _describe. */
static const char *zsh_field(arena *pool, const char *plain) {
    text out = {0};
    for (const char *c = plain; *c; c++)
        text_printf(&out, strchr("[]:\\", *c) ? "\\%c" : "%c", *c);
    return text_finish(&out, pool);
}

static const char *zsh_action(arena *pool, offer what, const char *placeholder, bool is_list) {
    const char *names = offered_names(pool, what, placeholder);
    if (!*names)
        return what == OFFER_FILES ? "_files" : what == OFFER_FOLDERS ? "_files -/" : " ";
    if (offers_files(what))
        return arena_format(pool, "{compadd %s; _files}", names);
    return arena_format(pool, is_list ? "_sequence compadd - %s" : "(%s)", names);
}

static void zsh_spec(const char *spec, text *out) {
    text_append(out, " \\\n        ");
    text_append_shell_word(out, spec);
}

static void zsh_command(arena *pool, verb id, text *out) {
    const command_entry *entry = &COMMANDS[id];
    text_printf(out, "%s)\n    _arguments -S", entry->name);
    for (const flag_entry *f = FLAGS; f->name; f++) {
        if (!flag_applies(f, id))
            continue;
        const char *help = zsh_field(pool, f->help);
        if (f->kind == TAKES_NOTHING)
            zsh_spec(arena_format(pool, "%s[%s]", f->name, help), out);
        else
            zsh_spec(arena_format(pool, "%s%s%s[%s]:%s:%s", f->kind == TAKES_TEXT ? "" : "*",
                                  f->name, f->name[1] == '-' ? "=" : "+", help,
                                  zsh_field(pool, f->value),
                                  zsh_action(pool, f->offers, f->value, f->kind == TAKES_WORDS)),
                     out);
    }
    if (entry->offers != OFFER_NOTHING)
        zsh_spec(arena_format(pool, "%s:%s:%s", entry->offers == OFFER_FILES ? "*" : "1",
                              zsh_field(pool, entry->operands),
                              zsh_action(pool, entry->offers, entry->operands, false)),
                 out);
    text_append(out, "\n    ;;\n");
}

void completion_zsh(text *out) {
    arena pool = {0};
    text_append(out, "#compdef tlbench\n"
                     "# Completion for tlbench, from `tlbench print zsh`.\n"
                     "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
                     "    local -a verbs=('--version:print the version'");
    for (verb id = 0; id < VERB_COUNT; id++)
        zsh_spec(
            arena_format(&pool, "%s:%s", COMMANDS[id].name, zsh_field(&pool, COMMANDS[id].summary)),
            out);
    text_append(out, ")\n"
                     "    _describe command verbs\n"
                     "    return\n"
                     "fi\n"
                     "shift words\n"
                     "((CURRENT--))\n"
                     "case $words[1] in\n");
    for (verb id = 0; id < VERB_COUNT; id++)
        zsh_command(&pool, id, out);
    text_append(out, "esac\n");
    arena_free(&pool);
}
