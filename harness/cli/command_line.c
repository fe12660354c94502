#include "harness/cli/command_line.h"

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

static bool store_value(command_line *line, const flag_entry *f, const char *value, tl_error *err) {
    if (f->kind == TAKES_NOTHING && value)
        return error_set(err, "%s takes no value", f->name);
    if (f->kind != TAKES_NOTHING && (!value || !*value))
        return error_set(err, "%s needs a value: %s %s", f->name, f->name, f->value);
    if (f->kind == TAKES_WORDS)
        string_split(&line->pool, value, ',', &line->values[f->id]);
    else
        ARRAY_PUSH(&line->values[f->id], value ? value : "");
    return true;
}

static bool parse_flag(command_line *line, size_t *index, tl_error *err) {
    const char *word = line->words[*index], *next = line->words[*index + 1];
    bool is_override = string_starts_with(word, "-D");
    size_t length = is_override ? 2 : strcspn(word, "=");
    const char *value = word[length] ? word + length + !is_override : NULL;
    const flag_entry *f = find_flag(line->id, arena_copy(&line->pool, word, length), err);
    if (f && !value && f->kind != TAKES_NOTHING && next && !string_starts_with(next, "--"))
        value = line->words[++*index];
    return f && store_value(line, f, value, err);
}

bool command_line_parse(char *const *words, command_line *out, tl_error *err) {
    const char *names[VERB_COUNT];
    text typed = {0};
    *out = (command_line){.id = VERB_COUNT, .words = words};
    for (verb id = 0; id < VERB_COUNT; id++)
        if (string_equal(names[id] = COMMANDS[id].name, words[0]))
            out->id = id;
    if (out->id == VERB_COUNT)
        return error_unknown_name(err, "command", words[0], names, VERB_COUNT);
    text_append(&typed, "tlbench");
    for (size_t i = 0; words[i]; i++) {
        text_append(&typed, " ");
        text_append_shell_word(&typed, words[i]);
    }
    out->typed = text_finish(&typed, &out->pool);
    bool flags_ended = false;
    for (size_t i = 1; words[i]; i++) {
        if (flags_ended || words[i][0] != '-')
            ARRAY_PUSH(&out->operands, words[i]);
        else if (string_equal(words[i], "--"))
            flags_ended = true;
        else if (!parse_flag(out, &i, err))
            return false;
    }
    return true;
}

void command_line_free(command_line *line) {
    for (flag id = 0; id < FLAG_COUNT; id++)
        free(line->values[id].items);
    free(line->operands.items);
    arena_free(&line->pool);
}

bool line_has(const command_line *line, flag id) {
    return line->values[id].count > 0;
}

const char *line_text(const command_line *line, flag id) {
    const string_list *values = &line->values[id];
    return values->count ? values->items[values->count - 1] : NULL;
}

const char *line_operand(const command_line *line, size_t index) {
    return index < line->operands.count ? line->operands.items[index] : NULL;
}

bool line_most_operands(const command_line *line, size_t most, tl_error *err) {
    return line->operands.count <= most ||
           error_set(err, "unexpected argument '%s'", line->operands.items[most]);
}
