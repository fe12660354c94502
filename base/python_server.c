#include "base/python_server.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static const char VARIABLE[] = "TLBENCH_PYTHON_SERVER";
static int server = -1;

void python_server_adopt(void) {
    const char *number = getenv(VARIABLE);
    int fd = number ? (int)strtol(number, NULL, 10) : -1;
    unsetenv(VARIABLE);
    /* The server lets go of each fork, which then falls to the nearest subreaper. */
    if (fd > 2 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0)
        server = fd;
}

bool python_server_exists(void) {
    return server >= 0;
}

static bool send_request(const text *words, const int *fds, size_t fd_count) {
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(PYTHON_SERVER_DESCRIPTORS * sizeof(int))];
    } carrier = {.space = {0}};
    carrier.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
    carrier.header.cmsg_level = SOL_SOCKET;
    carrier.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&carrier.header), fds, fd_count * sizeof(int));
    struct iovec piece = {words->data, words->length};
    struct msghdr packet = {.msg_iov = &piece,
                            .msg_iovlen = 1,
                            .msg_control = &carrier,
                            .msg_controllen = CMSG_SPACE(fd_count * sizeof(int))};
    return TEMP_FAILURE_RETRY(sendmsg(server, &packet, MSG_NOSIGNAL)) >= 0;
}

int python_server_spawn(pid_t *pid, const char *const *argv, const int *fds, size_t fd_count) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    text words = {0};
    for (const char *const *word = argv; *word; word++)
        text_append_bytes(&words, *word, strlen(*word) + 1);
    int32_t answer = -EPIPE; /* a process, or an errno with a minus */
    pthread_mutex_lock(&turn);
    if (!send_request(&words, fds, fd_count) ||
        TEMP_FAILURE_RETRY(recv(server, &answer, sizeof(answer), 0)) < 0)
        answer = -errno;
    pthread_mutex_unlock(&turn);
    text_free(&words);
    *pid = answer > 0 ? answer : 0;
    return answer > 0 ? 0 : -answer;
}
