/* Accel-Sim's gpgpusim.config and trace.config. One that is accepted must also run. */
#include "sim/model/config/accelsim_import.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <strings.h>

static const char listing[] = "LDG.E R4, [R2.64]\nLDS R5, [R6]\nFFMA R0, R4, R5, R0\nSTG.E [R12.64], R0\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *kernel;
    static Config config;
    kernel = kernel ? kernel : fuzz_file("kernel.sass", listing, sizeof listing - 1);
    /* It could name any file of this machine. tests/config/accelsim.c has the cases for that option. */
    for (size_t i = 0; i + 5 < size; i++) {
        if (strncasecmp((const char *)data + i, "config", 6) == 0 && (i < 2 || data[i - 1] != '_'))
            return 0;
    }
    SmsimOptions run = fuzz_options(0);
    AccelsimOptions options = {0};
    Warnings warnings = {0};
    SmsimError error = {0};
    bool imported =
        accelsim_options_add(&options, "-config", fuzz_file("gpgpusim.config", data, size), &error) &&
        accelsim_import(&config, &options, &run, "v100", &warnings, &error);
    fuzz_check_outcome(imported, &error);
    free(accelsim_unused_options(&options));
    accelsim_options_free(&options);
    warnings_free(&warnings);
    run.config = &config;
    if (imported)
        fuzz_replay(kernel, run);
    return 0;
}
