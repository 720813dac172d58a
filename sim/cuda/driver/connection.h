/* The stand-in for libcuda runs inside the simulated program, needs nothing but the C library, and hands the
 * device's work to smsim. Types and numbers are those of CUDA's headers. */
#ifndef SMSIM_CUDA_DRIVER_CONNECTION_H
#define SMSIM_CUDA_DRIVER_CONNECTION_H

#include "sim/cuda/protocol.h"

#include <stddef.h>
#include <stdlib.h>

typedef struct {
    uint32_t x, y, z;
} Dim3;

typedef struct Stream Stream;

/* Programs built with --default-stream per-thread call these variants, in which stream 0 is the thread's own.
 */
#define WITH_PER_THREAD_VARIANT(name, suffix, parameters, ...)                                               \
    CudaStatus name parameters;                                                                              \
    CudaStatus name##suffix parameters                                                                       \
    {                                                                                                        \
        bool was_per_thread = smsim_null_stream_is_per_thread;                                               \
        smsim_null_stream_is_per_thread = true;                                                              \
        CudaStatus status = name(__VA_ARGS__);                                                               \
        smsim_null_stream_is_per_thread = was_per_thread;                                                    \
        return status;                                                                                       \
    }                                                                                                        \
    CudaStatus name parameters
extern _Thread_local bool smsim_null_stream_is_per_thread;

/* Stores an answer where the program wants it. */
#define GIVE(out, value)                                                                                     \
    ((out) ? (*(out) = (value), (CudaStatus)CUDA_SUCCESS) : (CudaStatus)CUDA_INVALID_VALUE)

/* The error that has made the device unusable, if any, for calls that need not ask smsim. */
CudaStatus smsim_lasting_error(void);
/* Reports an unsupported call on standard error and in the result, and returns CUDA_NOT_SUPPORTED. */
CudaStatus smsim_unsupported(const char *name);
/* Adds a warning about the missing feature to the result. */
void smsim_report_gap(Gap gap, const char *name);

/* Asks smsim on first use, and ends the program if there is none. A process that only reads this, as a worker
 * may, takes no part in the run. */
const Greeting *smsim_device(void);
/* Asks again, for the fields that change. */
void smsim_device_now(Greeting *greeting);
/* Sets the NEEDS_ of the process's launches from now on, and returns the earlier value. */
unsigned smsim_launches_need(unsigned needs);
/* The driver's lock, which guards its tables and is recursive. A call to smsim releases it until the reply
 * has come, so a table may change across a call. */
void smsim_lock(void);
void smsim_unlock(void);

/* `reply` and `reply_payload` may be NULL; the caller frees the payload. */
CudaStatus smsim_call_with(RuntimeRequest request, const void *payload, RuntimeReply *reply,
                           void **reply_payload);

static inline CudaStatus smsim_call(RuntimeRequest request, RuntimeReply *reply)
{
    return smsim_call_with(request, NULL, reply, NULL);
}

/* For a request that makes commands; gives the last one's number. */
static inline CudaStatus smsim_send_command(RuntimeRequest request, const void *payload, uint64_t *command)
{
    RuntimeReply reply;
    CudaStatus status = smsim_call_with(request, payload, &reply, NULL);
    *command = reply.command;
    return status;
}

/* Joins the processes that use the device, on first use. False in a process that was forked after that. */
bool connection_has_device(void);
bool connection_has_joined(void);
/* The calling thread is the driver's, and not the program's. */
void connection_mark_own_thread(void);
/* Lets the GPU run for `ns` of simulated time, or until it is idle. Returns the time that passed. */
int64_t connection_sleep(int64_t ns);
/* Notes that the thread has read a clock or yielded. A thread that does nothing else is polling, so the GPU
 * is allowed to run. */
void connection_note_idling(void);

/* The program's clocks stand still between these two calls. Put them around work that is done in the GPU's
 * place, or that NVIDIA's driver would not have to do. They nest, but nothing between them may wait for the
 * GPU. */
void smsim_clock_stop(void);
void smsim_clock_start(void);

bool smsim_is_device_address(const void *pointer);
/* A pointer through which the driver can read and write any device address. */
uint8_t *smsim_device_bytes(uint64_t address);
/* Makes a range accessible to the host at its device address, or inaccessible again. Pinned and managed
 * memory need this. */
void smsim_expose_to_host(uint64_t address, uint64_t bytes, bool exposed);
/* Maps the device's memory from `address` on over the host's `pages`. */
bool smsim_map_device_pages(void *pages, uint64_t bytes, uint64_t address);

static inline void *pointer_to(uint64_t address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): device addresses are numbers in the protocol */
    return (void *)address;
}

#endif
