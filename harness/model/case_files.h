/* Cases that take inputs from files: the parameters follow from the tensors' shapes. */
#pragma once

#include "harness/model/case.h"

bool case_has_files(const test_case *c);
/* The dtype of `choices` that the files are stored in, as a bit; else 0. */
unsigned case_stored_dtype(const test_case *c, unsigned choices);
/* Sets the parameters that the files' shapes decide, unless they are given. */
void case_infer_params(test_case *c);
/* For case_complete: whether each file's shape and values suit its tensor. */
bool case_check_files(const test_case *c, tl_error *err);
/* Continues a broken rule's message with the sizes and the files that gave them, if any. */
void case_describe_files(const test_case *c, text *message);
