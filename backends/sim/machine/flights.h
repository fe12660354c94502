/* Asynchronous accesses between their start and the wait for them. */
#pragma once

#include "backends/sim/machine/state.h"

void flight_begin(const memory_request *request, queue_kind queue);
/* Closes a batch of each lane's. */
void flights_commit(bank *b, queue_kind queue, uint32_t lanes);
/* Completes all but the latest `pending` closed batches of each lane. */
bool flights_wait(bank *b, queue_kind queue, uint32_t lanes, uint32_t pending);
/* Closes a batch of each lane's copies, which joins the event that the lane names. Where that is 0,
 * the lane gets a new one. */
void flights_commit_to_events(bank *b, uint32_t lanes, row *events);
bool flights_wait_for_events(bank *b, uint32_t lanes, const row *events);
/* These lanes end. False if their group has a copy that they have not waited for. */
bool flights_check_end(const subgroup *s, uint64_t lanes);
/* Completes all copies of these lanes as one write by the copy engine, which `token` tells of. */
bool flights_hand_over(bank *b, uint32_t lanes, order_token *token);
