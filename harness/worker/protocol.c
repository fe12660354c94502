#include "harness/worker/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAGIC = 0x746C6231 };

typedef struct {
    uint32_t magic, type;
    uint64_t length;
} frame;

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} fd_carrier;

static bool send_all(int socket, const void *bytes, size_t length, int fd) {
    for (const char *next = bytes; length;) {
        struct iovec piece = {(void *)next, length};
        struct msghdr packet = {.msg_iov = &piece, .msg_iovlen = 1};
        fd_carrier carrier = {0};
        if (fd >= 0) {
            packet.msg_control = &carrier;
            packet.msg_controllen = sizeof(carrier);
            carrier.header.cmsg_len = CMSG_LEN(sizeof(fd));
            carrier.header.cmsg_level = SOL_SOCKET;
            carrier.header.cmsg_type = SCM_RIGHTS;
            memcpy(CMSG_DATA(&carrier.header), &fd, sizeof(fd));
        }
        ssize_t sent = sendmsg(socket, &packet, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0)
            next += sent, length -= (size_t)sent, fd = -1;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t length, int *fd) {
    for (char *next = bytes; length;) {
        struct iovec piece = {next, length};
        fd_carrier carrier = {0};
        struct msghdr packet = {.msg_iov = &piece,
                                .msg_iovlen = 1,
                                .msg_control = &carrier,
                                .msg_controllen = sizeof(carrier)};
        ssize_t got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        if (packet.msg_controllen >= CMSG_LEN(sizeof(*fd)) &&
            carrier.header.cmsg_type == SCM_RIGHTS)
            memcpy(fd, CMSG_DATA(&carrier.header), sizeof(*fd));
        next += got, length -= (size_t)got;
    }
    return true;
}

bool message_send(int socket, message_type type, const void *body, size_t length, int fd) {
    frame head = {MAGIC, type, length};
    text all = {0}; /* in one piece, so that the other side wakes once */
    text_append_bytes(&all, &head, sizeof(head));
    text_append_bytes(&all, body, length);
    bool ok = send_all(socket, all.data, all.length, fd);
    text_free(&all);
    return ok;
}

bool message_receive(int socket, message *out) {
    frame head = {0};
    char block[1 << 16];
    out->fd = -1;
    text_clear(&out->body);
    text_append(&out->body, "");
    if (!receive_all(socket, &head, sizeof(head), &out->fd) || head.magic != MAGIC ||
        head.type > REPLY_ERROR || head.length > LARGEST_MESSAGE)
        return false;
    out->type = (message_type)head.type;
    while (out->body.length < head.length) {
        size_t length = MIN(sizeof(block), head.length - out->body.length);
        if (!receive_all(socket, block, length, &out->fd))
            return false;
        text_append_bytes(&out->body, block, length);
    }
    return true;
}
