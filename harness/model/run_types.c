/* The tables of run.h and counts.h as data. A field of a type that no other has needs its line in
 * TYPE_OF. */
#include "harness/model/run.h"

const char *const RUN_KIND_NAMES[RUN_KIND_COUNT] = {"",       "run",  "check",
                                                    "replay", "tune", "compile"};
const char *const STATE_NAMES[STATE_COUNT] = {"", "finished", "running", "interrupted",
                                              "incomplete"};
const char *const CACHE_MODE_NAMES[CACHE_MODE_COUNT] = {"", "cold", "hot"};
const char *const BOUND_NAMES[BOUND_COUNT] = {"", "memory", "arithmetic"};
const char *const TIER_NAMES[TIER_COUNT] = {"",        "portable", "native",
                                            "library", "baseline", "earlier"};

/* clang-format off */
#define PLAIN(its_kind, type) &(const value_type){.kind = its_kind, .size = sizeof(type)}
#define WORDS(its_kind, names) \
    &(const value_type){.kind = its_kind, .size = sizeof(unsigned), .words = names, .count = COUNT_OF(names)}
#define POINTER(to) &(const value_type){.kind = VALUE_POINTER, .size = sizeof(void *), .element = to}
#define MANY(its_kind, of) &(const value_type){.kind = its_kind, .size = sizeof(any_list), .element = of}

static const value_type FILE_TYPE, ROUND_TYPE, POINT_TYPE, SETTINGS_TYPE, FILTER_TYPE;
static const value_type PART_TYPE, SHARE_TYPE, TOTAL_TYPE;

#define TYPE_OF(member) _Generic(member,                          \
    const char *:       PLAIN(VALUE_TEXT, const char *),          \
    int64_t:            PLAIN(VALUE_INTEGER, int64_t),            \
    natural:            PLAIN(VALUE_NATURAL, natural),            \
    double:             PLAIN(VALUE_REAL, double),                \
    bool:               PLAIN(VALUE_FLAG, bool),                  \
    result_cause:       PLAIN(VALUE_CAUSE, result_cause),         \
    result_status:      WORDS(VALUE_STATUS, STATUS_NAMES),        \
    run_kind:           WORDS(VALUE_WORD, RUN_KIND_NAMES),        \
    run_state:          WORDS(VALUE_WORD, STATE_NAMES),           \
    note_kind:          WORDS(VALUE_WORD, NOTE_KIND_NAMES),       \
    note_missed:        WORDS(VALUE_WORD, NOTE_MISSED_NAMES),     \
    cache_mode:         WORDS(VALUE_WORD, CACHE_MODE_NAMES),      \
    binding_peak:       WORDS(VALUE_WORD, BOUND_NAMES),           \
    kernel_tier:        WORDS(VALUE_WORD, TIER_NAMES),            \
    stored_options:     &OPTIONS_TYPE,                            \
    stored_map:         &MAP_TYPE,                                \
    stored_system:      &SYSTEM_TYPE,                             \
    stored_settings:    &SETTINGS_TYPE,                           \
    applied_filter:     &FILTER_TYPE,                             \
    counted_line:       &COUNTED_LINE_TYPE,                       \
    stored_counts *:    POINTER(&COUNTS_TYPE),                    \
    counted_line_list:  MANY(VALUE_LIST, &COUNTED_LINE_TYPE),     \
    counted_launch_list: MANY(VALUE_LIST, &COUNTED_LAUNCH_TYPE),  \
    counted_buffer_list: MANY(VALUE_LIST, &COUNTED_BUFFER_TYPE),  \
    stored_result *:    POINTER(&RESULT_TYPE),                    \
    string_list:        MANY(VALUE_LIST, PLAIN(VALUE_TEXT, const char *)), \
    integer_list:       MANY(VALUE_LIST, PLAIN(VALUE_INTEGER, int64_t)),   \
    round_list:         MANY(VALUE_LIST, &ROUND_TYPE),            \
    point_list:         MANY(VALUE_LIST, &POINT_TYPE),            \
    part_list:          MANY(VALUE_LIST, &PART_TYPE),             \
    share_list:         MANY(VALUE_LIST, &SHARE_TYPE),            \
    total_list:         MANY(VALUE_LIST, &TOTAL_TYPE),            \
    stored_device_list: MANY(VALUE_LIST, POINTER(&DEVICE_TYPE)),  \
    note_list:          MANY(VALUE_LIST, POINTER(&NOTE_TYPE)),    \
    run_list:           MANY(VALUE_LIST, POINTER(&RUN_TYPE)),     \
    past_run_list:      MANY(VALUE_LIST, POINTER(&PAST_RUN_TYPE)), \
    param_list:         MANY(VALUE_MAP, PLAIN(VALUE_NUMBER, number)), \
    input_list:         MANY(VALUE_MAP, &FILE_TYPE))

/* Of the struct that OWNER names. */
#define FIELD(type, name, use) {#name, offsetof(OWNER, name), TYPE_OF((OWNER){0}.name), FIELD_##use},
#define RECORD(EACH_FIELD) {                                        \
    .kind = VALUE_RECORD, .size = sizeof(OWNER),                    \
    .count = 0 EACH_FIELD(RECORD_COUNT_FIELD), .fields = (const record_field[]){EACH_FIELD(FIELD)}}
/* clang-format on */

#define OWNER stored_file
static const value_type FILE_TYPE = RECORD(EACH_FILE_FIELD);
#undef OWNER
#define OWNER stored_options
const value_type OPTIONS_TYPE = RECORD(EACH_OPTION_FIELD);
#undef OWNER
#define OWNER stored_map
const value_type MAP_TYPE = RECORD(EACH_MAP_FIELD);
#undef OWNER
#define OWNER stored_round
static const value_type ROUND_TYPE = RECORD(EACH_ROUND_FIELD);
#undef OWNER
#define OWNER history_point
static const value_type POINT_TYPE = RECORD(EACH_POINT_FIELD);
#undef OWNER
#define OWNER counted_line
const value_type COUNTED_LINE_TYPE = RECORD(EACH_COUNTED_LINE_FIELD);
#undef OWNER
#define OWNER counted_launch
const value_type COUNTED_LAUNCH_TYPE = RECORD(EACH_COUNTED_LAUNCH_FIELD);
#undef OWNER
#define OWNER counted_buffer
const value_type COUNTED_BUFFER_TYPE = RECORD(EACH_COUNTED_BUFFER_FIELD);
#undef OWNER
#define OWNER stored_counts
const value_type COUNTS_TYPE = RECORD(EACH_COUNTS_FIELD);
#undef OWNER
#define OWNER stored_result
const value_type RESULT_TYPE = RECORD(EACH_RESULT_FIELD);
#undef OWNER
#define OWNER stored_device
const value_type DEVICE_TYPE = RECORD(EACH_DEVICE_FIELD);
#undef OWNER
#define OWNER run_note
const value_type NOTE_TYPE = RECORD(EACH_NOTE_FIELD);
#undef OWNER
#define OWNER stored_system
const value_type SYSTEM_TYPE = RECORD(EACH_SYSTEM_FIELD);
#undef OWNER
#define OWNER stored_part
static const value_type PART_TYPE = RECORD(EACH_PART_FIELD);
#undef OWNER
#define OWNER op_share
static const value_type SHARE_TYPE = RECORD(EACH_SHARE_FIELD);
#undef OWNER
#define OWNER run_total
static const value_type TOTAL_TYPE = RECORD(EACH_TOTAL_FIELD);
#undef OWNER
#define OWNER stored_settings
static const value_type SETTINGS_TYPE = RECORD(EACH_SETTING_FIELD);
#undef OWNER
#define OWNER applied_filter
static const value_type FILTER_TYPE = RECORD(EACH_FILTER_FIELD);
#undef OWNER
#define OWNER past_run
const value_type PAST_RUN_TYPE = RECORD(EACH_PAST_RUN_FIELD);
#undef OWNER
#define OWNER stored_run
const value_type RUN_TYPE = RECORD(EACH_RUN_FIELD);
#undef OWNER
#define OWNER stored_winner
const value_type WINNER_TYPE = RECORD(EACH_WINNER_FIELD);
