/* Keeps tlbench's workers off a card while one of them times on it, whatever their APIs, commands
 * and users. Where the card has no UUID or the lock file cannot be opened, it does nothing. */
#pragma once

#include "base/device_info.h"

typedef enum { CARD_FREE, CARD_SHARED, CARD_ALONE } card_use;

/* Waits until the card can be used in this way. */
void card_lock(const device_info *info, card_use use);
