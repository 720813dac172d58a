/* Requests of the stand-ins for closed libraries. protocol.h explains the comment beside each. */
#ifndef SMSIM_CUDA_REQUESTS_STAND_INS_H
#define SMSIM_CUDA_REQUESTS_STAND_INS_H

#define STAND_IN_REQUESTS(X) X(REQUEST_STAND_IN, serve_stand_in) /* order; a LibraryCall */

#endif
