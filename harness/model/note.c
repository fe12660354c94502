#include "harness/model/note.h"

const char *const NOTE_KIND_NAMES[NOTE_KIND_COUNT] = {
#define X(name, word, effect) word,
    EACH_NOTE_KIND(X)
#undef X
};

const char *const NOTE_MISSED_NAMES[MISSED_COUNT] = {"", "subject", "everything"};

run_note *note_new(arena *pool, note_kind kind, const char *kernel_name, const char *device_name,
                   const char *words) {
    run_note *note = arena_alloc(pool, 1, sizeof(*note));
    *note = (run_note){.kind = kind,
                       .kernel = kernel_name ? kernel_name : "",
                       .device = device_name ? device_name : "",
                       .text = words};
    return note;
}

note_effect note_effect_of(note_kind kind) {
    static const note_effect EFFECTS[NOTE_KIND_COUNT] = {
#define X(name, word, effect) NOTE_##effect,
        EACH_NOTE_KIND(X)
#undef X
    };
    return EFFECTS[kind];
}

run_note note_nothing_ran(void) {
    return (run_note){.kind = NOTE_PROBLEM,
                      .kernel = "",
                      .device = "",
                      .text = "nothing ran",
                      .missed = MISSED_EVERYTHING};
}
