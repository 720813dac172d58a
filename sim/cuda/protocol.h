/* What passes between the driver's stand-in, inside the simulated program, and smsim. Each of the program's
 * threads sends a request and waits for the reply. Bulk data needs no messages, as both map the device's
 * memory. */
#ifndef SMSIM_CUDA_PROTOCOL_H
#define SMSIM_CUDA_PROTOCOL_H

#include "sim/cuda/requests/code.h"
#include "sim/cuda/requests/commands.h"
#include "sim/cuda/requests/labels.h"
#include "sim/cuda/requests/memory.h"
#include "sim/cuda/requests/stand_ins.h"
#include "sim/cuda/requests/status.h"
#include "sim/cuda/requests/transfers.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define SOCKET_VARIABLE "SMSIM_SOCKET"
enum { PROTOCOL_VERSION = 5, ATTRIBUTE_COUNT = 160 };

/* The comment beside a request lists what is sent and, after "->", what is returned. "id: x" means that the
 * field `id` holds x. A bare `order`, `copy` or `launch` is that field, and anything else is the payload. */
#define SESSION_REQUESTS(X)                                                                                  \
    X(REQUEST_RESET, serve_reset)                                                                            \
    X(REQUEST_REPORT_GAP, serve_gap)      /* id: a Gap; a name */                                            \
    X(REQUEST_NOTE_READ, serve_note_read) /* id: a cudaDeviceAttr that was read, or 0 for all of them */

#define ALL_REQUESTS(X)                                                                                      \
    SESSION_REQUESTS(X)                                                                                      \
    COMMAND_REQUESTS(X)                                                                                      \
    CODE_REQUESTS(X) MEMORY_REQUESTS(X) TRANSFER_REQUESTS(X) LABEL_REQUESTS(X) STAND_IN_REQUESTS(X)

#define X(kind, service) kind,
typedef enum { ALL_REQUESTS(X) REQUEST_KINDS } RequestKind;
#undef X

/* The first byte on each socket says what the socket is for. */
enum {
    PURPOSE_ASK,    /* smsim sends the greeting, and hangs up */
    PURPOSE_JOIN,   /* it also sends the SharedFiles; the process uses the device until this socket closes */
    PURPOSE_THREAD, /* the requests of one thread of a process that has joined */
};

/* How much of a launch a benchmark loop needs, as Estimation. */
enum { NEEDS_ALL, NEEDS_RESULTS_AND_ESTIMATE, NEEDS_ONLY_ESTIMATE };

/* What a program asked for and smsim lacks. */
typedef enum { GAP_UNSUPPORTED, GAP_NO_ENTRY_POINT, GAP_NO_CUDNN, GAP_NOT_TIMED } Gap;

typedef struct {
    uint32_t kind;
    uint32_t id;
    uint64_t value;
    uint64_t payload_bytes; /* the size of the payload, which follows the request */
    uint64_t range_bytes;   /* the size of the open NVTX ranges' names, which follow the payload */
    pid_t thread;
    bool has_read_input; /* the program has read from its standard input */
    uint8_t needs;       /* of a launch */
    Order order;
    LaunchShape launch;
    Copy copy;
} RuntimeRequest;

typedef struct {
    uint32_t status;
    bool must_exit;
    uint64_t value;
    uint64_t bytes;
    uint64_t command; /* the last that the request made, or 0 */
    /* The sizes of the parts that follow the reply, in this order. */
    uint64_t payload_bytes;
    uint64_t output_bytes;
    uint64_t error_bytes;
} RuntimeReply;

typedef struct {
    uint32_t protocol_version;
    char name[256];
    uint64_t memory_start;
    uint64_t memory_span_bytes;
    uint64_t total_bytes;
    uint64_t taken_bytes; /* now, by all processes */
    bool is_busy;
    int32_t greatest_priority;           /* 0 or less */
    int32_t attributes[ATTRIBUTE_COUNT]; /* by cudaDeviceAttr */
} Greeting;

typedef struct {
    int memory;
    int clock;
} SharedFiles;

typedef struct {
    struct msghdr header;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(SharedFiles))];
} GreetingMessage;

static inline void greeting_message_init(GreetingMessage *message, Greeting *greeting)
{
    *message = (GreetingMessage){.data = {greeting, sizeof *greeting}};
    message->header = (struct msghdr){.msg_iov = &message->data,
                                      .msg_iovlen = 1,
                                      .msg_control = message->control,
                                      .msg_controllen = sizeof message->control};
}

/* An address in Linux's abstract namespace: it is no file, and disappears when smsim ends. */
static inline socklen_t socket_address(const char *name, struct sockaddr_un *address)
{
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(sizeof address->sun_family + 1 + length);
}

/* Sends all the parts. It modifies `parts` as it goes. */
static inline bool send_parts(int socket, struct iovec *parts, size_t count)
{
    while (count) {
        ssize_t result =
            sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = count}, MSG_NOSIGNAL);
        if (result < 0 && errno != EINTR)
            return false;
        size_t sent = result > 0 ? (size_t)result : 0;
        for (; count && sent >= parts->iov_len; count--)
            sent -= parts++->iov_len;
        if (count)
            *parts = (struct iovec){(char *)parts->iov_base + sent, parts->iov_len - sent};
    }
    return true;
}

static inline bool receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket, (char *)data + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

#endif
