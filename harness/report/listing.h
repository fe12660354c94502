/* What `list` shows. */
#pragma once

#include "harness/model/listing.h"
#include "harness/report/report.h"

extern const char *const LIST_SUBJECT_NAMES[LIST_SUBJECT_COUNT];

void report_listing_table(const listing *list, const report_style *style, text *out);
void report_listing_json(const listing *list, text *out);
