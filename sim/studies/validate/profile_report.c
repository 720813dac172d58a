#include "sim/studies/validate/profile_report.h"

#include "base/files.h"
#include "base/numeric.h"
#include "base/process.h"
#include "base/text.h"
#include "isa/cubin/toolkit.h"

#include <errno.h>

#define EXPORT_COMMAND "ncu --import FILE --csv --page raw > FILE.csv"

bool is_ncu_report(const char *path)
{
    return strcasestr(path_base_name(path), ".ncu-rep") && !strcasestr(path_base_name(path), ".csv");
}

static bool export_with(const char *ncu, const char *whole_path, const char *path, const char *csv_path,
                        SmsimError *error)
{
    Bytes table = {0};
    char *messages = NULL;
    /* Mangled names are the only ones that pair with all of smsim's. */
    bool ran =
        process_run((const char *const[]){ncu, "--import", whole_path, "--csv", "--page", "raw",
                                          "--print-units", "base", "--print-kernel-base", "mangled", NULL},
                    NULL, &table, &messages);
    if (!ran)
        error_set(error, SMSIM_BAD_INPUT, place_of(path),
                  "Check that the file is whole, and that this ncu is no older than the one that wrote it.",
                  "%s cannot read it:\n%.*s%s", ncu, (int)min_u64(table.size, 1000),
                  table.data ? (const char *)table.data : "", messages);
    bool is_written = ran && temporary_file_write(csv_path, &table, error);
    free(messages);
    free(table.data);
    return is_written;
}

bool ncu_report_export(const char *path, const char *csv_path, SmsimError *error)
{
    char *whole_path = realpath(path, NULL);
    if (!whole_path)
        return bad_input(error, place_of(path), "Check the path.", "cannot open it: %s", strerror(errno));
    char *ncu = toolkit_find_program("ncu");
    bool is_exported =
        ncu ? export_with(ncu, whole_path, path, csv_path, error)
            : bad_input(
                  error, place_of(path),
                  "Install Nsight Compute and put ncu in PATH, or export the report where it is installed, "
                  "with `" EXPORT_COMMAND "`.",
                  "only ncu can read this kind of file, and it was not found");
    free(ncu);
    free(whole_path);
    return is_exported;
}
