#include "backends/sim/ptx/types.h"

#include "base/text.h"

const type_info TYPES[TYPE_COUNT] = {
#define X(id, name, bits, class, element) {name, bits, CLASS_##class, TYPE_##element},
    EACH_VALUE_TYPE(X)
#undef X
};

value_type type_named(const char *word) {
    for (int type = TYPE_PRED; type < TYPE_COUNT; type++)
        if (*word == *TYPES[type].name && string_equal(word, TYPES[type].name))
            return (value_type)type;
    return TYPE_NONE;
}

state_space space_named(const char *word) {
    static const struct {
        const char *word;
        state_space space;
    } SPACES[] = {{"global", SPACE_GLOBAL},      {"shared", SPACE_SHARED},
                  {"shared::cta", SPACE_SHARED}, {"shared::cluster", SPACE_SHARED},
                  {"local", SPACE_LOCAL},        {"const", SPACE_CONST},
                  {"param", SPACE_PARAM},        {"param::entry", SPACE_PARAM},
                  {"param::func", SPACE_PARAM},  {"reg", SPACE_REGISTER}};
    for (size_t i = 0; i < COUNT_OF(SPACES); i++)
        if (*word == *SPACES[i].word && string_equal(word, SPACES[i].word))
            return SPACES[i].space;
    return SPACE_GENERIC;
}

value_type integer_type(int bits, bool is_signed) {
    int doublings = (bits > 8) + (bits > 16) + (bits > 32);
    return (value_type)((is_signed ? TYPE_S8 : TYPE_U8) + doublings);
}
