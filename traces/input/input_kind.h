#ifndef SMSIM_INPUT_KIND_H
#define SMSIM_INPUT_KIND_H

#include "base/error.h"

typedef enum {
    INPUT_FOLDER,
    INPUT_TRACE,
    INPUT_LIST,
    INPUT_LISTING,
    INPUT_NATIVE,
    INPUT_CUBIN,
    INPUT_CUDA_SOURCE,
    INPUT_PROGRAM,
} InputKind;

/* Tells the kind of input from its content, and from its name only if the content leaves it open. */
bool input_kind_detect(const char *path, InputKind *kind, SmsimError *error);

/* Refuses options that apply only to other kinds of input. */
bool input_kind_accepts(InputKind kind, const char *path, const SmsimOptions *options, SmsimError *error);

#endif
