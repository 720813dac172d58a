/* Reading a profile from a test. */
#ifndef SMSIM_TESTS_PROFILES_H
#define SMSIM_TESTS_PROFILES_H

#include "sim/studies/validate/profile.h"
#include "tests/support/files.h"

/* Valid until the next call. */
static inline const ProfiledLaunch *launches_of(const char *text, size_t count)
{
    static Profile profile;
    SmsimError error;
    profile_free(&profile);
    cr_assert(profile_read(&profile, write_file("profile.csv", text), &error), "%s", error.cause);
    assert_equal(profile.count, count);
    return profile.launches;
}

static inline void assert_figure(const ProfiledLaunch *launch, const char *metric, double expected)
{
    assert_between(launch->values[metric_index(metric)], expected * 0.999999, expected * 1.000001, metric);
}

#endif
