/* The library's calls that take options. A caller says how large its SmsimOptions is, so that the structure
 * can grow: the fields that it does not know keep their defaults. */
#include "base/numeric.h"
#include "sim/replay.h"

static SmsimOptions complete(const SmsimOptions *options, size_t size)
{
    SmsimOptions whole = {0};
    memcpy(&whole, options, min_u64(size, sizeof whole));
    return whole;
}

SmsimResult *smsim_run_sized(size_t size, const char *input, const SmsimOptions *options, SmsimError *error)
{
    SmsimOptions whole = complete(options, size);
    return run_with_probe(input, &whole, (Probe){0}, error);
}

SmsimTrace *smsim_trace_open_sized(size_t size, const char *input, const SmsimOptions *options,
                                   SmsimError *error)
{
    SmsimOptions whole = complete(options, size);
    return replay_open(input, &whole, (ReplaySetup){0}, error);
}

SmsimResult *smsim_replay_sized(size_t size, const SmsimTrace *trace, const SmsimOptions *options,
                                SmsimError *error)
{
    SmsimOptions whole = complete(options, size);
    return replay_with_probe(trace, &whole, (Probe){0}, error);
}

bool smsim_trace_sized(size_t size, const char *input, const SmsimOptions *options, const char *output,
                       SmsimRecording *recording, SmsimError *error)
{
    SmsimOptions whole = complete(options, size);
    return run_trace(input, &whole, output, recording, error);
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
