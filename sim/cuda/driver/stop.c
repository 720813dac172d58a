#include "sim/cuda/driver/stop.h"

#include "sim/cuda/driver/connection.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* After sync_with_stdio(false), std::cout has a buffer of its own. If std::cout was never constructed, its
 * vtable pointer is NULL. */
void smsim_flush_output(void)
{
    void (*flush)(void *) = NULL;
    *(void **)&flush = dlsym(RTLD_DEFAULT, "_ZNSo5flushEv");
    void **cout = dlsym(RTLD_DEFAULT, "_ZSt4cout");
    if (flush && cout && *cout)
        flush(cout);
    fflush(NULL);
}

static _Noreturn void stop(bool is_refusal, const char *cause, const char *remedy)
{
    char text[2048];
    snprintf(text, sizeof text, "%s\n%s", cause, remedy);
    smsim_flush_output();
    smsim_call_with((RuntimeRequest){.kind = REQUEST_STOP, .id = is_refusal, .payload_bytes = strlen(text)},
                    text, NULL, NULL);
    /* smsim does not reply, so only a forked process, which has no connection, gets here. */
    fprintf(stderr, "smsim: error: %s\n", text);
    _exit(1);
}

void smsim_stop(const char *cause, const char *remedy)
{
    stop(false, cause, remedy);
}

void smsim_refuse(const char *cause, const char *remedy)
{
    stop(true, cause, remedy);
}

void smsim_stop_at_call(const char *library, const char *call)
{
    char cause[512];
    snprintf(cause, sizeof cause,
             "it calls %.200s, which smsim lacks: %.40s is closed, and needs NVIDIA's driver", call, library);
    smsim_stop(cause, "Use --stop-after to end the program before that call, or record it on a real GPU with "
                      "Accel-Sim's tracer and replay that.");
}
