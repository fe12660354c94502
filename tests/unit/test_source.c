/* The lexer and the readers of includes. */
#include "base/file.h"
#include "source/include_walk.h"
#include "source/includes.h"
#include "tests/unit/support/building.h"

#include <stdlib.h>
#include <string.h>

static arena pool;

/* Each token's text, with its line wherever that changes. Frees the list. */
static const char *listed(token_list tokens) {
    text out = {0};
    for (const token *at = tokens.items; at->kind != TOKEN_END; at++) {
        text_separate(&out, "|");
        if (at == tokens.items || at->line != at[-1].line || at->file != at[-1].file)
            text_printf(&out, "%d:", at->line);
        text_append(&out, at->text);
    }
    free(tokens.items);
    return text_finish(&out, &pool);
}

static void splits_as_a_compiler_does(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"\xEF\xBB\xBF"
         "a<=b\r\nc",
         "1:a|<|=|b|2:c"},
        {"1e-3f+.5-0xE+1 0x1p-3 1'000", "1:1e-3f|+|.5|-|0xE|+|1|0x1p-3|1'000"},
        {"\"a\\\"/*\" '\"' '\\'' '}' b", "1:\"a\\\"/*\"|'\"'|'\\''|'}'|b"},
        {"don't\nb 'c'", "1:don|'|t|2:b|'c'"},
        {"R\"x(\")\" /*\n)x\" a", "1:R\"x(\")\" /*\n)x\"|2:a"},
        {"a/*/ \" \n*/b // \"\nc", "1:a|2:b|3:c"},
        {"lo\\\nng \\ \r\nb // c \\\nd\ne /\\\n* *\\\n/ f", "1:long|3:b|5:e|7:f"},
        {"a\n/* b\nc", "1:a|2:this comment is never closed"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(listed(tokens_of(&pool, CASES[i][0])), CASES[i][1]);
        /* The sanitizers see a read beyond the end of any truncation. */
        for (size_t length = 0; length < strlen(CASES[i][0]); length++)
            listed(tokens_of(&pool, arena_copy(&pool, CASES[i][0], length)));
    }
}

static void a_directive_lasts_to_the_end_of_its_logical_line(void **state) {
    (void)state;
    token_list all = tokens_of(&pool, "a # b\n/* */ # define c /*\n*/ d \\\n e\nf");
    assert_string_equal(listed(tokens_outside_directives(&all)), "1:a|#|b|5:f");
    assert_true(all.items[3].opens_directive);
    assert_string_equal(all.items[7].directive, "define");
    free(all.items);
}

static void only_comments_are_blanked(void **state) {
    (void)state;
    assert_string_equal(code_without_comments(&pool, "\"//\" /*\n*/a // b"), "\"//\"   \n  a     ");
    assert_true(code_has_name("xy x", "x"));
    assert_false(code_has_name("xy \"x\" /* x */", "x"));
}

static const char *followed(include_rules rules, const char *code) {
    source_file file = {test_file("follow/main", code), code, 0};
    token_list tokens = {0};
    includes_follow(&rules, &pool, &file, &tokens);
    tokens_finish(&file, &tokens);
    return listed(tokens);
}

static void includes_take_the_place_of_their_directives(void **state) {
    (void)state;
    test_file("follow/a.h", "#pragma once\n#include \"main\"\nnear");
    const char *folder = path_folder(&pool, test_file("follow/lib/a.h", "far"));
    include_rules rules = {&folder, 1, .takes_angled = true};
    assert_string_equal(followed(rules, "#include \"a.h\"\n# /**/ include<a.h>\n"
                                        "#include \"lib/../a.h\"\n// #include <a.h>\nown"),
                        "3:near|1:far|5:own");
    assert_string_equal(followed(rules, "\n#include \"b.h\"\nown"),
                        "2:cannot find the included file 'b.h'|3:own");
    rules.guards_once = true;
    assert_contains(followed(rules, "#include \"a.h\"\n#include \"a.h\""),
                    "3:near|1:#|endif|1:#|ifndef|TL_ONCE_");
}

static void an_included_file_may_be_utf16(void **state) {
    (void)state;
    tl_error err;
    const char *path = test_file("follow/wide.h", "");
    assert_true(file_write_atomic(path, "\xFF\xFE\n\0w\0", 6, 0600, &err));
    assert_string_equal(followed((include_rules){0}, "#include \"wide.h\""), "2:w");
    assert_true(file_write_atomic(path, "\n\0w\0", 4, 0600, &err));
    assert_contains(followed((include_rules){0}, "#include \"wide.h\""), "NUL byte");
}

static void includes_that_multiply_come_to_an_end(void **state) {
    (void)state;
    for (int i = 0; i < 40; i++)
        test_file(arena_format(&pool, "follow/%d.h", i),
                  arena_format(&pool, "#include \"%d.h\"\n#include \"%d.h\"\n", i + 1, i + 1));
    assert_contains(followed((include_rules){0}, "#include \"0.h\""), "too many includes");
}

static include_findings walked(const char *code) {
    return include_walk(&(include_search){0}, test_file("walk/main", code), code);
}

static void the_walk_misses_no_spelling(void **state) {
    (void)state;
    static const char *const SPELLINGS[] = {
        "#include \"a.h\"",
        "# /*\n*/ inc\\\nlude /**/ <a.h>",
        "%:include_next <a.h>",
        "?\?=import \"a.h\"",
        "#if __has_include (\"a.h\")",
        "x\r#include <a.h>\r",
        "R\"(\"\n#include <a.h>\n)\"",
        "#include <b/*>\n#include <a.h>\n// */",
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        test_file("walk/a.h", "1");
        include_findings before = walked(SPELLINGS[i]);
        test_file("walk/a.h", "2");
        assert_true(before.complete);
        assert_false(digest_equal(before.hash, walked(SPELLINGS[i]).hash));
    }
    assert_false(walked("#include NAME").complete);
    assert_false(walked("#embed \"a.h\"").complete);
    assert_true(walked("# import the rest").complete);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_as_a_compiler_does),
        cmocka_unit_test(a_directive_lasts_to_the_end_of_its_logical_line),
        cmocka_unit_test(only_comments_are_blanked),
        cmocka_unit_test(includes_take_the_place_of_their_directives),
        cmocka_unit_test(an_included_file_may_be_utf16),
        cmocka_unit_test(includes_that_multiply_come_to_an_end),
        cmocka_unit_test(the_walk_misses_no_spelling),
    };
    int failed = cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
    arena_free(&pool);
    return failed;
}
