/* What else was going on while a kernel was timed. */
#pragma once

#include "harness/model/result.h"

/* Loads NVML, which takes long enough for a card to fall idle, so this comes before a warm-up. */
void sensors_prepare(const device_info *info);
/* Notes the card's clocks, and adds any reason for which it is being slowed. Does nothing without
 * NVML or for a card that it does not know. */
void sensors_read_card(timing *t);
/* Whether the card's clock is low only for lack of work. NVIDIA's Vulkan and OpenGL let it sink to
 * a sixth, where it is as steady as any other. False without NVML. */
bool sensors_card_dozes(void);
/* Takes the card's present clock as its working one, for load has not raised it. */
void sensors_accept_clock(void);
/* How long this process's threads have waited for a core, in all; 0 if the system does not say. */
double sensors_waited_ns(void);
/* The processor time of a fixed loop, about 0.1 ms on each core. It grows when something that the
 * system does not show, such as a host's other guests, takes a share of the cores. */
double sensors_pace_ns(void);
