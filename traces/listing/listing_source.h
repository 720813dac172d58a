/* Runs each function of a SASS listing as straight-line code, for a chosen number of warps and repeats. */
#ifndef SMSIM_TRACES_LISTING_SOURCE_H
#define SMSIM_TRACES_LISTING_SOURCE_H

#include "traces/workload.h"

bool listing_add_kernels(Workload *workload, const char *path, const SmsimOptions *options,
                         uint32_t default_sm_version, SmsimError *error);

/* Like listing_add_kernels, but disassembles a cubin first. */
bool listing_add_cubin(Workload *workload, const char *path, const SmsimOptions *options, SmsimError *error);

#endif
