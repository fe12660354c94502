#include "harness/cli/option_table.h"

#include <stdlib.h>
#include <string.h>

static const flag_entry *find_flag(verb id, const char *name, tl_error *err) {
    const flag_entry *found = NULL;
    string_list valid = {0};
    bool known = false;
    name = string_equal(name, "-h") ? "--help" : string_equal(name, "-o") ? "--output" : name;
    for (const flag_entry *f = FLAGS; f->name; f++) {
        bool applies = flag_applies(f, id);
        if (applies && string_equal(f->name, name))
            found = f;
        known |= string_equal(f->name, name);
        if (applies)
            ARRAY_PUSH(&valid, f->name);
    }
    if (!found && known)
        error_set(err, "'%s' is not a flag of %s; see `tlbench %s --help`", name, COMMANDS[id].name,
                  COMMANDS[id].name);
    else if (!found)
        error_unknown_name(err, "flag", name, valid.items, valid.count);
    free(valid.items);
    return found;
}

static bool store_value(options *o, const flag_entry *f, const char *value, tl_error *err) {
    void *field = (char *)o + f->offset;
    string_list *list = field;
    if (f->kind == TAKES_NOTHING) {
        *(bool *)field = true;
        return !value || error_set(err, "%s takes no value", f->name);
    }
    if (!value || !*value)
        return error_set(err, "%s needs a value: %s %s", f->name, f->name, f->value);
    if (f->kind == TAKES_TEXT)
        *(const char **)field = value;
    else if (f->kind == TAKES_MANY)
        ARRAY_PUSH(list, value);
    else
        string_split(&o->pool, value, ',', list);
    return true;
}

static bool parse_flag(options *o, char **argv, int *index, tl_error *err) {
    const char *word = argv[*index];
    bool is_define = string_starts_with(word, "-D");
    size_t length = is_define ? 2 : strcspn(word, "=");
    const char *value = word[length] ? word + length + !is_define : NULL;
    const flag_entry *f = find_flag(o->id, arena_copy(&o->pool, word, length), err);
    if (f && !value && f->kind != TAKES_NOTHING && argv[*index + 1] &&
        !string_starts_with(argv[*index + 1], "--"))
        value = argv[++*index];
    return f && store_value(o, f, value, err);
}

bool options_parse(int argc, char **argv, options *out, tl_error *err) {
    const char *names[VERB_COUNT];
    text typed = {0};
    *out = (options){.id = VERB_COUNT, .words = argv};
    for (verb id = 0; id < VERB_COUNT; id++)
        if (string_equal(names[id] = COMMANDS[id].name, argv[1]))
            out->id = id;
    if (out->id == VERB_COUNT)
        return error_unknown_name(err, "command", argv[1], names, VERB_COUNT);
    text_append(&typed, "tlbench");
    for (int i = 1; i < argc; i++) {
        text_append(&typed, " ");
        text_append_shell_word(&typed, argv[i]);
    }
    out->typed = text_finish(&typed, &out->pool);
    bool flags_ended = false;
    for (int i = 2; i < argc; i++) {
        if (flags_ended || argv[i][0] != '-')
            ARRAY_PUSH(&out->operands, argv[i]);
        else if (string_equal(argv[i], "--"))
            flags_ended = true;
        else if (!parse_flag(out, argv, &i, err))
            return false;
    }
    return true;
}

void options_free(options *o) {
    for (const flag_entry *f = FLAGS; f->name; f++)
        if (flag_applies(f, o->id) && (f->kind == TAKES_WORDS || f->kind == TAKES_MANY))
            free(((string_list *)((char *)o + f->offset))->items);
    free(o->operands.items);
    arena_free(&o->pool);
}
