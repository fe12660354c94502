/* Telling what an existing file holds, from its name and its first bytes. */
#pragma once

typedef enum {
    FILE_EMPTY,  /* or absent, or no regular file */
    FILE_REPORT, /* surely one of tlbench's */
    /* No output may replace the rest. Their kinds only make the refusal clearer. */
    FILE_TEXT, /* any text that is none of the others */
    FILE_DATABASE,
    FILE_TENSORS,
    FILE_CODE,
    FILE_YAML,
    FILE_MODEL,
    FILE_BINARY,
    FILE_UNREADABLE,
    FILE_KIND_COUNT
} file_kind;

/* Each fits after "it is" and after "overwrite". */
extern const char *const FILE_KIND_WORDS[FILE_KIND_COUNT];

/* Follows links. Never call it on a database that this process has open: closing the file would
 * drop SQLite's locks. */
file_kind file_kind_of(const char *path);
