/* The worker process: the only place where drivers are loaded and kernels run. */
#pragma once

/* Answers requests on WORKER_SOCKET until the harness closes it, and ends the process. */
_Noreturn void worker_serve(void);
