/* Giving a case the file of one of its inputs. */
#pragma once

#include "harness/model/case.h"

/* Takes the input `name` from FILE or FILE:NAME. */
bool case_set_file(test_case *c, const char *name, const char *source, tl_error *err);
