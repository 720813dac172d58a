/* Stream capture, and what else the driver needs from graphs. Here a result of true means that the function
 * has handled the call, and left its outcome in `status`. */
#ifndef SMSIM_CUDA_DRIVER_CAPTURE_H
#define SMSIM_CUDA_DRIVER_CAPTURE_H

#include "sim/cuda/driver/events.h"

bool capture_work(StreamState *stream, const Work *work, CudaStatus *status);
/* An external record or wait becomes a node. An ordinary one only adds edges between the captured streams. */
bool capture_record(StreamState *stream, Event *event, bool is_external, CudaStatus *status);
bool capture_wait(StreamState *stream, Event *event, bool is_external, CudaStatus *status);
bool capture_allocation(Stream *stream, size_t bytes, uint64_t *address, CudaStatus *status);
/* This also handles freeing a graph's allocation in a stream that is not being captured. */
bool capture_free(Stream *stream, uint64_t address, CudaStatus *status);
/* For cuMemFree. */
bool graph_memory_free(uint64_t address, CudaStatus *status);

/* The next four check for what is forbidden during a capture. Each then fails, and invalidates the captures
 * concerned. This one is for work that a graph cannot hold, and for the legacy stream, which would wait for
 * the captured streams. */
CudaStatus capture_check_stream(const StreamState *stream);
/* For a query of an event that was recorded in a capture. */
CudaStatus capture_check_event(const Event *event);
/* For a wait for the whole device. */
CudaStatus capture_check_device(void);
/* For a call such as cuMemAlloc, which a graph would not repeat. The capture modes decide whether it is
 * forbidden. */
CudaStatus capture_check_unsafe_call(void);

void capture_forget_stream(StreamState *stream);
/* Drops the event's link to the captured nodes that it was recorded after. */
void capture_forget_event(Event *event);
/* When the last context ends. */
void graphs_reset(void);

#endif
