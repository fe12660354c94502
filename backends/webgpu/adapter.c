/* WebGPU tells little about a card, so the rest comes from the Vulkan device behind each adapter.
 */
#include "backends/shared/cards/cards.h"
#include "backends/vulkan/device.h"
#include "backends/webgpu/device.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    wgpu_card cards[MAX_DEVICES];
    device_info devices[MAX_DEVICES];
    size_t count;
} adapter_list;

static void describe(const wgpu_card *card, device_info *info) {
    const wgpu_limits *limits = &card->limits;
    char vulkan_driver[sizeof(info->driver)];
    string_copy(vulkan_driver, sizeof(vulkan_driver), info->driver);
    snprintf(info->driver, sizeof(info->driver), "%s on %s", wgpu_version(), vulkan_driver);
    string_copy(info->backend, sizeof(info->backend), "webgpu");
    info->languages = WEBGPU_LANGUAGES;
    info->has_f16 = wgpu_card_has(card, WGPU_FEATURE_F16);
    info->has_f64 = wgpu_card_has(card, WGPU_FEATURE_F64);
    info->has_narrow_storage = info->has_matrix_units = false;
    /* WebGPU cannot pin a size, so where there are several the driver picks one for each shader. */
    info->has_subgroup_ops = info->has_subgroup_ops && !info->subgroup_sizes &&
                             wgpu_card_has(card, WGPU_FEATURE_SUBGROUPS);
    info->subgroup_size = info->has_subgroup_ops ? info->subgroup_size : 0;
    info->subgroup_sizes = 0;
    info->max_buffer = MIN(info->max_buffer, (int64_t)(limits->buffer_size / 4 * 4));
    info->max_range = MIN(info->max_buffer, (int64_t)(limits->storage_range / 4 * 4));
    info->offset_align = limits->storage_alignment;
    info->max_shared = limits->shared_bytes;
    info->max_local = limits->group_threads;
    for (int axis = 0; axis < 3; axis++) {
        info->max_local_size[axis] = limits->group_size[axis];
        info->max_groups[axis] = limits->groups;
    }
    if (!info->on_cpu) /* wgpu-native takes the first queue */
        info->watchdog_s = card_watchdog_s(card->vendor, QUEUE_GRAPHICS);
}

/* In Vulkan's order. Cards of one name come in the same order on both sides. */
static void pair_up(wgpu_card *cards, size_t card_count, size_t device_count, adapter_list *list) {
    for (size_t i = 0; i < device_count; i++) {
        wgpu_card *card = cards;
        while (card < cards + card_count && !string_equal(card->name, list->devices[i].name))
            card++;
        if (card == cards + card_count)
            continue;
        device_info *info = &list->devices[list->count];
        *info = list->devices[i];
        info->index = (int)list->count;
        describe(card, info);
        list->cards[list->count++] = *card;
        *card->name = '\0';
    }
}

static const adapter_list *list_adapters(const open_options *options, tl_error *err) {
    static adapter_list list;
    static wgpu_card cards[MAX_DEVICES];
    size_t count = 0;
    if (list.count)
        return &list;
    if (!wgpu_load(err) || !vulkan_backend.enumerate(&(open_options){.timed = options->timed},
                                                     list.devices, &count, err))
        return NULL;
    pair_up(cards,
            wgpu_list_cards(WGPU_DISCARD_LABELS | WGPU_ALLOW_NONCOMPLIANT, cards, MAX_DEVICES),
            count, &list);
    if (!list.count)
        error_record(err, ERROR_UNAVAILABLE, "wgpu-native takes none of the Vulkan devices");
    return list.count ? &list : NULL;
}

bool webgpu_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err) {
    const adapter_list *list = list_adapters(options, err);
    for (*count = 0; list && *count < list->count; ++*count)
        devices[*count] = list->devices[*count];
    return list != NULL;
}

bool webgpu_adapter_get(int index, const open_options *options, wgpu_card *card, device_info *info,
                        tl_error *err) {
    const adapter_list *list = list_adapters(options, err);
    if (!list)
        return false;
    if (index < 0 || (size_t)index >= list->count)
        return error_set_kind(err, ERROR_UNAVAILABLE, "there is no device webgpu:%d", index);
    *card = list->cards[index];
    *info = list->devices[index];
    return true;
}
