#include "harness/store/wording.h"

#include <string.h>

static void classify_note(run_note *note) {
    if (note->kind == NOTE_PROBLEM && string_equal(note->text, NOTHING_RAN_WORDS))
        note->kind = NOTE_NOTHING_RAN;
    else if (note->kind == NOTE_PROBLEM && strstr(note->text, NEVER_RAN_WORDS))
        note->kind = NOTE_NEVER_RAN;
}

static void classify_result(stored_result *row) {
    const char *hint = strstr(row->reason, "; ");
    row->hint = hint ? hint + strlen("; ") : "";
    row->has_diagnosis = string_starts_with(row->detail, "worst: ");
}

void wording_classify(stored_run *run) {
    FOR_EACH (note, run->notes)
        classify_note(note);
    FOR_EACH (part, run->shards)
        wording_classify(part);
    FOR_EACH (row, run->results)
        for (stored_result *version = row; version; version = version->smallest)
            classify_result(version);
}
