/* For the gradients of both norms. With g = dy w and the normalised values u, dx is
 * rstd (g - mean(g) - u mean(g u)). A header defines CENTRED as 1 for a layer norm. An RMS norm has
 * no mean(g), and passes rstd and dw again for `mean` and `dbias`, which are then not touched. */
#pragma once

#if CENTRED
#define MEAN_OF(row) load(mean, row)
#else
#define MEAN_OF(row) 0.0f
#endif
