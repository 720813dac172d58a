#ifndef SMSIM_BASE_VECTORISED_H
#define SMSIM_BASE_VECTORISED_H

/* VECTORISED compiles a function twice, with and without AVX2 and BMI2, and the dynamic loader picks the
 * version for the host. Every function that it calls is inlined, unless marked OUT_OF_LINE. Sanitized builds
 * get one version, as the loader chooses before a sanitizer has started. */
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
