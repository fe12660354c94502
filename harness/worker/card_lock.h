/* Keeps tlbench's workers off a card while one of them times on it, whatever their APIs, commands
 * and users. A card without a UUID may be any card, so it is timed only while no other is in use.
 * Where the lock files cannot be opened, it does nothing. */
#pragma once

#include "base/device_info.h"

typedef enum { CARD_FREE, CARD_SHARED, CARD_ALONE } card_use;

/* Waits until the card can be used in this way. A process has one card. */
void card_lock(const device_info *info, card_use use);
/* Whether two devices are surely different cards, and so may be timed at once. */
bool cards_differ(const device_info *a, const device_info *b);
