/* Adapters and devices of wgpu-native, always on Vulkan, and their errors. */
#pragma once

#include "backends/shared/wgpu/api.h"

typedef struct {
    wgpu_adapter handle;
    char name[128];
    uint32_t vendor; /* its PCI id */
    wgpu_limits limits;
} wgpu_card;

/* Makes an instance, which lasts as long as the process, and lists its adapters. `flags` are an
 * instance's. Follows wgpu_load. */
size_t wgpu_list_cards(uint64_t flags, wgpu_card *cards, size_t most);
bool wgpu_card_has(const wgpu_card *card, wgpu_feature feature);

/* Starts as {0}, and must not move while it is open. */
typedef struct {
    wgpu_device device;
    wgpu_queue queue;
    /* A call that fails returns an invalid object, and leaves its message here if it is empty. */
    text complaint;
    bool is_out_of_memory;
} wgpu_context;

/* With the card's own limits, and all of its features that a compute shader can use. */
bool wgpu_context_open(wgpu_context *context, const wgpu_card *card, tl_error *err);
void wgpu_context_close(wgpu_context *context);
/* Fails, and forgets the complaint, if there is one. Lack of memory is ERROR_UNSUPPORTED. */
bool wgpu_context_check(wgpu_context *context, error_kind kind, tl_error *err);
/* Whether a complaint's line, without its indent, only names the call that failed. */
bool wgpu_is_heading(const char *line);

wgpu_string wgpu_string_of(const char *string);
