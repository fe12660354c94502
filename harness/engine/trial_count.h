/* Launches that are made for their figures. Their buffers are aligned as a card's are. */
#pragma once

#include "harness/engine/trial.h"

/* Adds the counts to a trial that has passed on the simulator. */
void trial_count(trial *t);
/* Instead of a check: one launch on the simulator, which is counted and judged. Of a large case
 * only a sample of the groups runs; that gives true, and a skip that has counts. */
bool trial_count_alone(trial *t);
/* One judged launch in a runner whose tool is a profiler. The worker then ends, so that its output
 * is complete. */
void trial_profile(trial *t);
