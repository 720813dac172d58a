#include "sim/cuda/driver/connection.h"

#include "sim/cuda/driver/clocks.h"
#include "sim/cuda/driver/devices.h"
#include "sim/cuda/driver/ranges.h"
#include "sim/cuda/driver/stop.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <unistd.h>

/* A thread that reads a clock this many times without calling CUDA counts as waiting for the GPU. */
enum { IDLE_TURNS_OF_A_POLL = 1000 };

static struct {
    pthread_mutex_t mutex;
    bool is_forked;
    atomic_bool has_joined;
    int socket; /* stays open for as long as the process uses the device */
    struct sockaddr_un address;
    socklen_t address_bytes;
    pthread_key_t thread_end;
    int memory_descriptor;
    uint8_t *memory;
    Greeting greeting;
} link_to_smsim = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* Each thread has its own socket, so its waits hold up no other thread. A memory allocator may read a clock,
 * which uses this variable; the initial-exec model keeps that from allocating in turn. */
static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    pid_t id; /* 0 until the thread has a socket */
    int socket;
    unsigned locks;
    unsigned idle_turns;
    bool is_calling;
    bool is_drivers_own;
} this_thread;

static atomic_bool has_failed_assertion;
static _Atomic uint8_t launches_need;

void smsim_lock(void)
{
    if (this_thread.locks++ == 0)
        pthread_mutex_lock(&link_to_smsim.mutex);
}

void smsim_unlock(void)
{
    if (--this_thread.locks == 0)
        pthread_mutex_unlock(&link_to_smsim.mutex);
}

/* Uses _exit, as the program's exit handlers would call the runtime again. */
static _Noreturn void leave(const char *reason)
{
    if (reason)
        fprintf(stderr, "smsim: error: %s\n", reason);
    smsim_flush_output();
    _exit(1);
}

/* Maps the device's memory twice. At the device's own addresses it is inaccessible, so that dereferencing a
 * device pointer crashes as on hardware. The second mapping is for the driver's use. */
static void map_memory(void)
{
    const Greeting *greeting = &link_to_smsim.greeting;
    void *start = pointer_to(greeting->memory_start);
    int flags = MAP_SHARED | MAP_NORESERVE;
    void *own =
        mmap(start, greeting->memory_span_bytes, PROT_NONE, flags, link_to_smsim.memory_descriptor, 0);
    link_to_smsim.memory = mmap(NULL, greeting->memory_span_bytes, PROT_READ | PROT_WRITE, flags,
                                link_to_smsim.memory_descriptor, 0);
    if (own != start || link_to_smsim.memory == MAP_FAILED)
        leave("the program has no room for the device's addresses. Raise `ulimit -v`.");
    madvise(own, greeting->memory_span_bytes, MADV_DONTDUMP);
    madvise(link_to_smsim.memory, greeting->memory_span_bytes, MADV_DONTDUMP);
}

static int open_socket(uint8_t purpose)
{
    int opened = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (opened < 0)
        leave("the program has too many files open to reach the simulated GPU. Raise `ulimit -n`.");
    while (connect(opened, (struct sockaddr *)&link_to_smsim.address, link_to_smsim.address_bytes) != 0) {
        if (errno != EINTR)
            leave("the simulated GPU has gone.");
    }
    send_parts(opened, &(struct iovec){&purpose, sizeof purpose}, 1);
    return opened;
}

static void close_threads_socket(void *unused)
{
    (void)unused;
    close(this_thread.socket);
    this_thread.id = 0;
}

/* As on hardware, a process that is forked from one that uses the device has none. */
static void give_up_device(void)
{
    if (link_to_smsim.is_forked)
        return;
    link_to_smsim.is_forked = true;
    close(link_to_smsim.socket);
    pthread_mutex_init(&link_to_smsim.mutex, NULL);
    clocks_detach();
}

/* Returns the socket. */
static int hear_greeting(uint8_t purpose, Greeting *greeting, SharedFiles *files)
{
    int opened = open_socket(purpose);
    GreetingMessage message;
    greeting_message_init(&message, greeting);
    ssize_t received = 0;
    while ((received = recvmsg(opened, &message.header, MSG_WAITALL | MSG_CMSG_CLOEXEC)) < 0 &&
           errno == EINTR)
        continue;
    if (received <= 0)
        leave("the simulated GPU has gone, or belongs to another user.");
    if (received != sizeof *greeting || greeting->protocol_version != PROTOCOL_VERSION)
        leave("smsim and its CUDA runtime are from different builds. Build smsim again.");
    if (files && !message.header.msg_controllen)
        leave("the program has too many files open to reach the simulated GPU. Raise `ulimit -n`.");
    if (files)
        memcpy(files, CMSG_DATA((struct cmsghdr *)message.control), sizeof *files);
    return opened;
}

static void find_smsim(void)
{
    const char *name = getenv(SOCKET_VARIABLE);
    if (!name)
        leave("this CUDA runtime works only under `smsim run -- PROGRAM`.");
    link_to_smsim.address_bytes = socket_address(name, &link_to_smsim.address);
    close(hear_greeting(PURPOSE_ASK, &link_to_smsim.greeting, NULL));
}

const Greeting *smsim_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_smsim);
    return &link_to_smsim.greeting;
}

void smsim_device_now(Greeting *greeting)
{
    smsim_device();
    close(hear_greeting(PURPOSE_ASK, greeting, NULL));
}

static void join(void)
{
    SharedFiles files;
    smsim_device();
    link_to_smsim.socket = hear_greeting(PURPOSE_JOIN, &(Greeting){0}, &files);
    link_to_smsim.memory_descriptor = files.memory;
    map_memory();
    HostClock *clock = mmap(NULL, sizeof *clock, PROT_READ | PROT_WRITE, MAP_SHARED, files.clock, 0);
    if (clock == MAP_FAILED)
        leave("the program has no room for smsim's clock. Raise `ulimit -v`.");
    close(files.clock);
    clocks_follow(clock);
    pthread_key_create(&link_to_smsim.thread_end, close_threads_socket);
    pthread_atfork(NULL, NULL, give_up_device);
    link_to_smsim.has_joined = true;
}

bool connection_has_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join);
    return !link_to_smsim.is_forked;
}

bool connection_has_joined(void)
{
    return link_to_smsim.has_joined;
}

unsigned smsim_launches_need(unsigned needs)
{
    return atomic_exchange(&launches_need, (uint8_t)needs);
}

void connection_mark_own_thread(void)
{
    this_thread.is_drivers_own = true;
}

/* smsim has ended the run. The driver's own thread must not end the process, as the program's threads may
 * still have the kernels' last output to write. */
static _Noreturn void hear_no_more(void)
{
    while (this_thread.is_drivers_own)
        pause();
    leave(NULL);
}

static void *receive_part(uint64_t bytes)
{
    void *part = bytes ? malloc(bytes) : NULL;
    if (bytes && (!part || !receive_all(this_thread.socket, part, bytes)))
        leave(NULL);
    return part;
}

static void relay_part(uint64_t bytes, FILE *stream)
{
    void *text = receive_part(bytes);
    if (text)
        fwrite(text, 1, bytes, stream);
    free(text);
}

/* Sends a request and reads the reply, with the program's clock stopped throughout. smsim releases this
 * thread's hold on the clock when it reads the request, and takes one for it again with the reply. */
static void exchange(RuntimeRequest *request, const void *payload, RuntimeReply *reply)
{
    smsim_clock_stop();
    if (!this_thread.id) {
        this_thread.socket = open_socket(PURPOSE_THREAD);
        this_thread.id = gettid();
        pthread_setspecific(link_to_smsim.thread_end, &this_thread);
    }
    request->thread = this_thread.id;
    request->has_read_input = __fbufsize(stdin) > 0;
    request->needs = launches_need;
    char range[MAX_RANGE_BYTES];
    request->range_bytes = ranges_describe(range);
    struct iovec parts[] = {{request, sizeof *request},
                            {(void *)request->order.after, request->order.after_count * sizeof(After)},
                            {(void *)payload, request->payload_bytes},
                            {range, request->range_bytes}};
    if (!send_parts(this_thread.socket, parts, sizeof parts / sizeof parts[0]) ||
        !receive_all(this_thread.socket, reply, sizeof *reply))
        hear_no_more();
}

CudaStatus smsim_call_with(RuntimeRequest request, const void *payload, RuntimeReply *reply,
                           void **reply_payload)
{
    RuntimeReply unwanted;
    reply = reply ? reply : &unwanted;
    *reply = (RuntimeReply){0};
    if (!connection_has_device())
        return CUDA_INITIALIZATION_ERROR;
    devices_report_early_reads();
    this_thread.is_calling = true;
    this_thread.idle_turns = 0;
    unsigned locks = this_thread.locks;
    this_thread.locks = 0;
    if (locks)
        pthread_mutex_unlock(&link_to_smsim.mutex);
    exchange(&request, payload, reply);
    void *part = receive_part(reply->payload_bytes);
    if (reply_payload)
        *reply_payload = part;
    else
        free(part);
    relay_part(reply->output_bytes, stdout);
    relay_part(reply->error_bytes, stderr);
    if (reply->must_exit)
        leave(NULL);
    if (reply->status == CUDA_ASSERT)
        has_failed_assertion = true;
    if (locks)
        pthread_mutex_lock(&link_to_smsim.mutex);
    this_thread.locks = locks;
    smsim_clock_start();
    this_thread.is_calling = false;
    return (CudaStatus)reply->status;
}

/* Only a thread that has called CUDA can be waiting for the GPU; others, such as a library's timers, cannot.
 * A signal handler that has interrupted a call must not start another. */
static bool may_wait_for_gpu(void)
{
    return clocks_gpu_is_busy() && this_thread.id && !this_thread.is_calling;
}

int64_t connection_sleep(int64_t ns)
{
    RuntimeReply reply = {0};
    if (may_wait_for_gpu())
        smsim_call((RuntimeRequest){.kind = REQUEST_SLEEP, .value = (uint64_t)ns}, &reply);
    return (int64_t)reply.value;
}

void connection_note_idling(void)
{
    if (!may_wait_for_gpu() || this_thread.is_drivers_own || ++this_thread.idle_turns < IDLE_TURNS_OF_A_POLL)
        return;
    int earlier = errno;
    smsim_call((RuntimeRequest){.kind = REQUEST_POLL}, NULL);
    this_thread.idle_turns = IDLE_TURNS_OF_A_POLL;
    errno = earlier;
}

CudaStatus smsim_lasting_error(void)
{
    return has_failed_assertion ? CUDA_ASSERT : CUDA_SUCCESS;
}

void smsim_report_gap(Gap gap, const char *name)
{
    smsim_call_with((RuntimeRequest){.kind = REQUEST_REPORT_GAP, .id = gap, .payload_bytes = strlen(name)},
                    name, NULL, NULL);
}

CudaStatus smsim_unsupported(const char *name)
{
    fprintf(stderr, "smsim: %s is not implemented\n", name);
    smsim_report_gap(GAP_UNSUPPORTED, name);
    return CUDA_NOT_SUPPORTED;
}

bool smsim_is_device_address(const void *pointer)
{
    return (uint64_t)pointer - smsim_device()->memory_start < smsim_device()->memory_span_bytes;
}

uint8_t *smsim_device_bytes(uint64_t address)
{
    uint64_t offset = address - smsim_device()->memory_start;
    connection_has_device();
    return link_to_smsim.memory + offset;
}

void smsim_expose_to_host(uint64_t address, uint64_t bytes, bool exposed)
{
    mprotect(pointer_to(address), bytes, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

bool smsim_map_device_pages(void *pages, uint64_t bytes, uint64_t address)
{
    return mmap(pages, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, link_to_smsim.memory_descriptor,
                (off_t)(address - smsim_device()->memory_start)) == pages;
}
