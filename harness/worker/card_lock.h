/* Keeps tlbench's workers off a card while one of them times on it, whatever their APIs, commands
 * and users. A card without a UUID may be any card, so it is timed only while no other is in use.
 * Where the lock files cannot be opened, it does nothing. */
#pragma once

#include "base/device_info.h"

typedef enum {
    CARD_SHARED,
    CARD_ALONE,
    /* Shared, and ahead of those who wait: to end a worker, for which they may be waiting. */
    CARD_TO_LEAVE,
} card_use;

typedef struct {
    int any_card, this_card;
    bool is_alone;
} card_lock;

/* Waits until the card can be used in this way. A thread that has the card alone
 * gets any further lock at once. */
card_lock card_lock_take(const device_info *info, card_use use);
void card_lock_release(card_lock lock);
/* Whether two devices are surely different cards, and so may be timed at once. */
bool cards_differ(const device_info *a, const device_info *b);
