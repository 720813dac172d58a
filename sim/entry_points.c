/* The library's calls that take options. A caller says how large its SmsimOptions is, so that the structure
 * can grow: the fields that it does not know keep their defaults. */
#include "sim/entry_points.h"

#include "base/numeric.h"
#include "sim/replay.h"

bool options_complete(SmsimOptions *whole, const SmsimOptions *options, size_t size, SmsimError *error)
{
    *whole = (SmsimOptions){0};
    memcpy(whole, options, min_u64(size, sizeof *whole));
    for (size_t i = sizeof *whole; i < size; i++) {
        if (((const char *)options)[i])
            return bad_input(error, place_of("SmsimOptions"),
                             "Use the libsmsim that the program was built for.",
                             "it sets an option that smsim " SMSIM_VERSION " does not have");
    }
    return true;
}

/* An earlier program's structure may end in padding that it never set, so none of that may become a field. */
_Static_assert(sizeof(SmsimOptions) == offsetof(SmsimOptions, seeds) + sizeof(uint64_t),
               "SmsimOptions must end without padding");

SmsimResult *smsim_run_sized(size_t size, const char *input, const SmsimOptions *options, SmsimError *error)
{
    SmsimOptions whole;
    return options_complete(&whole, options, size, error) ? run_with_probe(input, &whole, (Probe){0}, error)
                                                          : NULL;
}

SmsimTrace *smsim_trace_open_sized(size_t size, const char *input, const SmsimOptions *options,
                                   SmsimError *error)
{
    SmsimOptions whole;
    return options_complete(&whole, options, size, error)
               ? replay_open(input, &whole, (ReplaySetup){0}, error)
               : NULL;
}

SmsimResult *smsim_replay_sized(size_t size, const SmsimTrace *trace, const SmsimOptions *options,
                                SmsimError *error)
{
    SmsimOptions whole;
    return options_complete(&whole, options, size, error)
               ? replay_with_probe(trace, &whole, (Probe){0}, error)
               : NULL;
}

bool smsim_trace_sized(size_t size, const char *input, const SmsimOptions *options, const char *output,
                       SmsimRecording *recording, SmsimError *error)
{
    SmsimOptions whole;
    *recording = (SmsimRecording){0};
    return options_complete(&whole, options, size, error) &&
           run_trace(input, &whole, output, recording, error);
}

#undef smsim_run
#undef smsim_trace_open
#undef smsim_replay
#undef smsim_trace
enum { FIRST_RELEASE_SIZE = offsetof(SmsimOptions, first) };

SmsimResult *smsim_run(const char *input, const SmsimOptions *options, SmsimError *error)
{
    return smsim_run_sized(FIRST_RELEASE_SIZE, input, options, error);
}

SmsimTrace *smsim_trace_open(const char *input, const SmsimOptions *options, SmsimError *error)
{
    return smsim_trace_open_sized(FIRST_RELEASE_SIZE, input, options, error);
}

SmsimResult *smsim_replay(const SmsimTrace *trace, const SmsimOptions *options, SmsimError *error)
{
    return smsim_replay_sized(FIRST_RELEASE_SIZE, trace, options, error);
}

bool smsim_trace(const char *input, const SmsimOptions *options, const char *output,
                 SmsimRecording *recording, SmsimError *error)
{
    return smsim_trace_sized(FIRST_RELEASE_SIZE, input, options, output, recording, error);
}
