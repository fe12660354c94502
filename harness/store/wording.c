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

/* The FILE:LINE with which the simulator starts a finding. */
static const char *find_place(arena *pool, const char *reason) {
    for (const char *colon = strchr(reason, ':'); colon; colon = strchr(colon + 1, ':')) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits || colon[1] == ' ')
            return arena_copy(pool, reason, digits ? (size_t)(colon + 1 - reason) + digits : 0);
    }
    return "";
}

static void classify_result(arena *pool, stored_result *row, bool is_simulated) {
    row->place = is_simulated && result_failed(row) ? find_place(pool, row->reason) : "";
    const char *hint = strstr(row->reason, "; ");
    row->hint = hint && !*row->place ? hint + strlen("; ") : "";
    row->has_diagnosis = *row->place || string_starts_with(row->detail, "worst: ");
}

void wording_classify(arena *pool, stored_run *run) {
    FOR_EACH (note, run->notes)
        classify_note(note);
    FOR_EACH (part, run->shards)
        wording_classify(pool, part);
    FOR_EACH (row, run->results)
        for (stored_result *version = row; version; version = version->smallest)
            classify_result(pool, version, result_is_simulated(row));
}
