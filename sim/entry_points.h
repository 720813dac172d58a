#ifndef SMSIM_ENTRY_POINTS_H
#define SMSIM_ENTRY_POINTS_H

#include "base/error.h"

/* Copies a caller's options of `size` bytes. Fails if they set a field that this release lacks. */
bool options_complete(SmsimOptions *whole, const SmsimOptions *options, size_t size, SmsimError *error);

#endif
