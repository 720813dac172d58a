#ifndef SMSIM_BASE_VECTORISED_H
#define SMSIM_BASE_VECTORISED_H

/* Builds a function, with all that it calls but the OUT_OF_LINE, for hosts with AVX2 and BMI2 and for the
 * rest; the loader picks one. The sanitizers cannot run that early. */
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&        \
    !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define VECTORISED
#endif
#define OUT_OF_LINE __attribute__((noinline))
#define IN_LINE inline __attribute__((always_inline))
#define RARELY(condition) (__builtin_expect(!!(condition), 0) != 0)

#endif
