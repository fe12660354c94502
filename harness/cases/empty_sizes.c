#include "harness/cases/empty_sizes.h"

#include "harness/cases/landmarks.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 6 }; /* of brackets, and of variables that stand for others */

typedef struct {
    const op_spec *op;
    token_list words;
    bool is_python;
} reader;

/* A product that ends before the word `end`, and the sizes that can make it 0. */
typedef struct {
    size_t end;
    unsigned sizes;
} product;

static bool is(const reader *r, size_t at, const char *spellings) {
    return at < r->words.count && token_among(&r->words.items[at], spellings);
}

static bool is_kind(const reader *r, size_t at, token_kind kind) {
    return at < r->words.count && r->words.items[at].kind == kind;
}

static bool is_number(const reader *r, size_t at, int value) {
    char *suffix;
    return is_kind(r, at, TOKEN_NUMBER) && strtol(r->words.items[at].text, &suffix, 10) == value &&
           !suffix[strspn(suffix, "uUlLi")];
}

/* Of the tensor named at `at`: those of one dimension, or of all if `dim` is none of them. */
static unsigned sizes_of_tensor(const reader *r, size_t at, int dim) {
    unsigned sizes = 0;
    for (int i = 0; i < r->op->tensor_count; i++) {
        const tensor_spec *t = &r->op->tensors[i];
        if (strcasecmp(t->def->name, tokens_text_at(&r->words, at)) != 0)
            continue;
        for (int d = 0; d < t->rank; d++)
            sizes |= d == dim || dim < 0 || dim >= t->rank ? (unsigned)t->dims[d]->variables : 0;
    }
    return sizes;
}

/* x.size, x.numel(), x.shape[0] and the like. */
static product read_extent(const reader *r, size_t at) {
    size_t end = at + 3;
    int dim = is_kind(r, end + 1, TOKEN_NUMBER) && is(r, end, "( [")
                  ? (int)strtol(r->words.items[end + 1].text, NULL, 10)
                  : -1;
    if (is(r, end, "( [")) {
        while (end < r->words.count && !is(r, end, ") ]"))
            end++;
        end++;
    }
    unsigned sizes = sizes_of_tensor(r, at, dim);
    return (product){end, sizes || !is(r, at + 2, "numel nelement") ? sizes : r->op->sizes};
}

static product read_product(const reader *r, size_t at, int depth);

static bool ends_statement(const reader *r, size_t at) {
    return at >= r->words.count || is(r, at, "; ,") ||
           (r->is_python && r->words.items[at].line != r->words.items[at - 1].line);
}

/* A variable stands for the product that it was last given. */
static unsigned sizes_of_name(const reader *r, size_t at, int depth) {
    const char *name = r->words.items[at].text;
    int size = landmarks_size_named(r->op, name);
    if (size >= 0)
        return PARAM_BIT(size);
    while (at-- > 0) {
        if (is(r, at + 1, "=") && tokens_have_at(&r->words, at, name)) {
            product given = read_product(r, at + 2, depth + 1);
            return ends_statement(r, given.end) ? given.sizes : 0;
        }
    }
    return 0;
}

static size_t skip_cast(const reader *r, size_t at) {
    size_t end = at + 1;
    while (is(r, end, "unsigned long int uint ulong size_t int64_t uint64_t"))
        end++;
    return is(r, at, "(") && end > at + 1 && is(r, end, ")") ? end + 1 : at;
}

static product read_factor(const reader *r, size_t at, int depth) {
    at = skip_cast(r, at);
    if (is(r, at, "len arrayLength") && is(r, at + 1, "(")) {
        size_t name = at + 2 + is(r, at + 2, "&");
        return (product){name + 2, sizes_of_tensor(r, name, is(r, at, "len") ? 0 : -1)};
    }
    if (is(r, at, "(")) {
        product inner = read_product(r, at + 1, depth + 1);
        return is(r, inner.end, ")") ? (product){inner.end + 1, inner.sizes} : (product){at, 0};
    }
    if (!is_kind(r, at, TOKEN_NAME))
        return (product){at + is_kind(r, at, TOKEN_NUMBER), 0};
    if (is(r, at + 1, ".") && is(r, at + 2, "size numel nelement shape length") &&
        (sizes_of_tensor(r, at, -1) || is(r, at + 2, "numel nelement")))
        return read_extent(r, at);
    size_t member = is(r, at + 1, ".") ? 2 : is(r, at + 1, "-") && is(r, at + 2, ">") ? 3 : 0;
    return member && depth < DEEPEST ? read_factor(r, at + member, depth + 1)
                                     : (product){at + 1, sizes_of_name(r, at, depth)};
}

static product read_product(const reader *r, size_t at, int depth) {
    product all = depth < DEEPEST ? read_factor(r, at, depth) : (product){at, 0};
    while (depth < DEEPEST && is(r, all.end, "*")) {
        product next = read_factor(r, all.end + 1, depth);
        all = (product){next.end, all.sizes | next.sizes};
    }
    return all;
}

/* Whether what follows, or precedes, is no part of the same arithmetic. */
static bool opens_operand(const reader *r, size_t at) {
    return is(r, at, "( | = , ? ! if elif and or not") || (is(r, at, "&") && is(r, at - 1, "&"));
}

static bool closes_operand(const reader *r, size_t at) {
    return is(r, at, ") | ? : and or else") || (is(r, at, "&") && is(r, at + 1, "&"));
}

/* The sizes of the product at `at`, if it is tested for 0. */
static unsigned sizes_tested(const reader *r, size_t at) {
    bool follows_zero = (is(r, at - 1, "== != < >=") && is_number(r, at - 2, 0)) ||
                        (is(r, at - 1, "> <=") && is_number(r, at - 2, 1));
    bool is_argument = is(r, at, "(") && is_kind(r, at - 1, TOKEN_NAME) && !r->is_python;
    if (is_argument || (!follows_zero && !opens_operand(r, at - 1)))
        return 0;
    product p = read_product(r, at, 0);
    bool is_truth = is(r, at - 1, "! not if elif") || (is(r, at - 1, "(") && is(r, at - 2, "if"));
    bool precedes_zero = (is(r, p.end, "== != <= >") && is_number(r, p.end + 1, 0)) ||
                         (is(r, p.end, "< >=") && is_number(r, p.end + 1, 1));
    return precedes_zero || ((follows_zero || is_truth) && closes_operand(r, p.end)) ? p.sizes : 0;
}

static bool speaks_of_refusal(const reader *r, size_t at) {
    static const char *const PARTS[] = {"assert", "check", "require", "err", "invalid", "fail"};
    for (size_t i = 0; is_kind(r, at, TOKEN_NAME) && i < COUNT_OF(PARTS); i++)
        if (strcasestr(r->words.items[at].text, PARTS[i]))
            return true;
    return is(r, at, "raise throw abort exit trap __trap");
}

/* Whether the test at `at` belongs to an assertion, or to a loop that counts the size down. */
static bool is_demand(const reader *r, size_t at) {
    const token *words = r->words.items;
    for (; at > 0 && !is(r, at - 1, "{ } if elif"); at--) {
        if (r->is_python && words[at].line != words[at - 1].line && !opens_operand(r, at - 1) &&
            !is(r, at, "and or"))
            return false;
        if (is(r, at - 1, "while") || speaks_of_refusal(r, at - 1))
            return true;
        if (is(r, at - 1, ";"))
            return false;
    }
    return false;
}

/* Whether the statement that the test at `at` guards ends the call with an error. */
static bool leads_to_refusal(const reader *r, size_t at) {
    while (at < r->words.count && !is(r, at, r->is_python ? ":" : "; { return throw") &&
           !speaks_of_refusal(r, at))
        at++;
    at += is(r, at, ": {");
    if (is(r, at, "fprintf printf"))
        return true;
    if (!is(r, at, "return"))
        return speaks_of_refusal(r, at);
    return !r->is_python && (is(r, at + 1, "- false") || speaks_of_refusal(r, at + 1) ||
                             (is_kind(r, at + 1, TOKEN_NUMBER) && !is_number(r, at + 1, 0)));
}

unsigned empty_sizes_find(const kernel *k) {
    arena pool = {0};
    reader r = {k->op, landmarks_words(&pool, k), k->source.language == LANGUAGE_PYTHON};
    unsigned expected = 0, refused = 0;
    for (size_t at = 1; at < r.words.count; at++) {
        bool is_comment = r.is_python && r.words.items[at].directive;
        unsigned sizes = is_comment ? 0 : sizes_tested(&r, at);
        if (sizes && (is_demand(&r, at) || leads_to_refusal(&r, at)))
            refused |= sizes;
        else
            expected |= sizes;
    }
    free(r.words.items);
    arena_free(&pool);
    return expected & ~refused & k->op->sizes;
}
