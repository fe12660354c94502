/* What `devices` and `doctor` show. */
#pragma once

#include "harness/model/inventory.h"

void report_inventory_table(const device_inventory *all, text *out);
void report_inventory_json(const device_inventory *all, text *out);
void report_checkup_table(const device_checkup *checkup, text *out);
void report_checkup_json(const device_checkup *checkup, text *out);
