#include "backends/shared/wgpu/context.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wgpu_string wgpu_string_of(const char *string) {
    return (wgpu_string){string, strlen(string)};
}

static wgpu_card describe(wgpu_adapter adapter) {
    wgpu_card card = {.handle = adapter};
    wgpu_adapter_info info = {0};
    if (wgpu.AdapterGetInfo(adapter, &info) == WGPU_SUCCESS) {
        snprintf(card.name, sizeof(card.name), "%.*s", (int)info.device.length, info.device.data);
        card.vendor = info.vendor_id;
        wgpu.AdapterInfoFreeMembers(info);
    }
    wgpu.AdapterGetLimits(adapter, &card.limits);
    return card;
}

size_t wgpu_list_cards(uint64_t flags, wgpu_card *cards, size_t most) {
    wgpu_instance_extras extras = {{.type = WGPU_INSTANCE_EXTRAS}, WGPU_BACKEND_VULKAN, flags, {0}};
    wgpu_instance instance = wgpu.CreateInstance(&(wgpu_instance_descriptor){.chain = &extras});
    if (!instance)
        return 0;
    size_t count = wgpu.InstanceEnumerateAdapters(instance, NULL, NULL);
    wgpu_adapter *adapters = xcalloc(count + 1, sizeof(wgpu_adapter));
    count = wgpu.InstanceEnumerateAdapters(instance, NULL, adapters);
    for (size_t i = 0; i < MIN(count, most); i++)
        cards[i] = describe(adapters[i]);
    free(adapters);
    wgpu.InstanceRelease(instance); /* its adapters keep it alive */
    return MIN(count, most);
}

bool wgpu_card_has(const wgpu_card *card, wgpu_feature feature) {
    return wgpu.AdapterHasFeature(card->handle, feature);
}

static void complain(const wgpu_device *device, uint32_t type, wgpu_string message, void *owner,
                     void *unused) {
    wgpu_context *context = owner;
    (void)device, (void)unused;
    if (context->complaint.length)
        return;
    text_append_bytes(&context->complaint, message.data, message.length);
    context->is_out_of_memory = type == WGPU_ERROR_OUT_OF_MEMORY;
}

static void take_device(uint32_t status, wgpu_device device, wgpu_string message, void *owner,
                        void *unused) {
    if (status == WGPU_SUCCESS)
        ((wgpu_context *)owner)->device = device;
    else
        complain(NULL, 0, message, owner, unused);
}

bool wgpu_context_open(wgpu_context *context, const wgpu_card *card, tl_error *err) {
    static const wgpu_feature WANTED[] = {
        WGPU_FEATURE_TIMESTAMPS,  WGPU_FEATURE_F16,         WGPU_FEATURE_IMMEDIATES,
        WGPU_FEATURE_F64,         WGPU_FEATURE_SUBGROUPS,   WGPU_FEATURE_SUBGROUP_BARRIER,
        WGPU_FEATURE_I64,         WGPU_FEATURE_F32_ATOMICS, WGPU_FEATURE_I64_MIN_MAX,
        WGPU_FEATURE_I64_ATOMICS, WGPU_FEATURE_COHERENT,    WGPU_FEATURE_VOLATILE};
    wgpu_feature features[COUNT_OF(WANTED)];
    wgpu_device_descriptor descriptor = {.features = features,
                                         .limits = &card->limits,
                                         .on_loss.mode = WGPU_CALL_BACK_AT_ANY_TIME,
                                         .on_error = {.function = complain, .data = {context}}};
    for (size_t i = 0; i < COUNT_OF(WANTED); i++)
        if (wgpu_card_has(card, WANTED[i]))
            features[descriptor.feature_count++] = WANTED[i];
    wgpu.AdapterRequestDevice(card->handle, &descriptor,
                              (wgpu_callback){.mode = WGPU_CALL_BACK_AT_ANY_TIME,
                                              .function = (void (*)(void))take_device,
                                              .data = {context}});
    if (!context->device)
        return wgpu_context_check(context, ERROR_FAILED, err) &&
               error_set(err, "wgpu-native gives no device for %s", card->name);
    context->queue = wgpu.DeviceGetQueue(context->device);
    return true;
}

void wgpu_context_close(wgpu_context *context) {
    if (context->device) {
        wgpu.QueueRelease(context->queue);
        wgpu.DeviceRelease(context->device);
    }
    text_free(&context->complaint);
    *context = (wgpu_context){0};
}

bool wgpu_is_heading(const char *line) {
    return string_matches(line, "^(Validation Error|Caused by:|In wgpu|In a )", 0);
}

/* A complaint has a heading, the call's name, and then ever deeper causes, one a line, between
 * which it may draw excerpts. */
bool wgpu_context_check(wgpu_context *context, error_kind kind, tl_error *err) {
    if (!context->complaint.length)
        return true;
    arena pool = {0};
    text causes = {0};
    for (char *rest = text_finish(&context->complaint, &pool); rest;) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " ");
        if (!isalpha((unsigned char)*line) || wgpu_is_heading(line))
            continue;
        text_separate(&causes, ": ");
        text_append(&causes, line);
    }
    error_record(err, context->is_out_of_memory ? ERROR_UNSUPPORTED : kind, "WebGPU: %s",
                 text_finish(&causes, &pool));
    arena_free(&pool);
    return false;
}
