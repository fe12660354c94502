#include "harness/store/wording.h"

#include <string.h>

/* A note of format 3 says `missed` itself. These are the words that formats 1 and 2 used. */
static void classify_note(run_note *note) {
    if (note->kind != NOTE_PROBLEM || note->missed ||
        note->blanks[NOTE_FIELD_missed] != BLANK_ABSENT)
        return;
    if (string_equal(note->text, "nothing ran"))
        note->missed = MISSED_EVERYTHING;
    else if (strstr(note->text, " never ran a case: "))
        note->missed = MISSED_SUBJECT;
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
