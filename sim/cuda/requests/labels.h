/* NVTX ranges, and the request to stop the run. protocol.h explains the comment beside a request. */
#ifndef SMSIM_CUDA_REQUESTS_LABELS_H
#define SMSIM_CUDA_REQUESTS_LABELS_H

#define LABEL_REQUESTS(X)                                                                                    \
    X(REQUEST_STOP, serve_stop) /* id: whether the program is bad input; a cause, a line break and a remedy  \
                                 */

/* The NVTX ranges that a thread has open follow each of its requests, as text. */
enum { MAX_RANGE_BYTES = 1024 };

#endif
