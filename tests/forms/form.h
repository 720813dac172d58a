/* A sweep of PTX instruction forms. Each family of forms has a pattern, and a function that works out on the
 * host what the PTX manual says they give. Nothing here uses the executor's arithmetic.
 *
 * In a pattern, (x|y) makes a form of each choice, <x|y> picks one by the seed, and @N repeats the
 * N-th choice of the former kind. $a, $b, $c and $e are operands, and $d and $r results. A letter
 * after each gives its type:
 *
 *     0 1 2    the first, second or third type that the text names
 *     W  V     the first, twice as wide; and the second, repeated to fill 64 bits
 *     p  u  s  f  h  l    a predicate, u32, s32, f32, b16 and b64
 *     n        a u32 that is mostly small */
#ifndef SMSIM_TESTS_FORM_H
#define SMSIM_TESTS_FORM_H

#include "base/numeric.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

#include <fenv.h>
#include <math.h>

typedef __int128 Integer;
typedef long double Real;

typedef struct {
    const char *name;
    char kind;     /* u, s, b, f or p; or n */
    uint32_t bits; /* of one element */
    uint32_t count;
    int exponent_bits;
    int fraction_bits;
} Type;

enum { OPERANDS = 4, RESULTS = 2, MOST_WORDS = 48, LANES = 32 };
enum { OUT_OF_BOUNDS_FILL = 0x7ff7 }; /* the NaN that a tensor copy puts beyond the edge */
#define OPERAND_LETTERS "abcedr"

typedef struct Family Family;

typedef struct {
    const Family *family;
    char *text;
    uint32_t sm_version;
    const char *words[MOST_WORDS]; /* the opcode first; ends with NULL */
    Type named[3];
    Type types[OPERANDS + RESULTS]; /* without bits where it has none */
} Form;

/* Where the result and the first operand are packed alike, this is one element of each. */
typedef struct {
    const Form *form;
    uint64_t bits[OPERANDS];
    uint32_t lane;
    const uint64_t (*warp)[OPERANDS];
} Case;

/* Where a result is a NaN, any NaN will do. */
typedef struct {
    uint64_t bits[RESULTS];
    bool is_undefined;
    Real value; /* of an approximation, which may be off by `error` */
    Real error;
} Outcome;

struct Family {
    Outcome (*expected)(const Case *c);
    uint32_t first_sm;
    const char *pattern;
};

/* Each ends with an empty row. */
extern const Family integer_families[], float_families[], conversion_families[], video_families[],
    atomic_families[], warp_families[];

typedef struct {
    Form *items;
    size_t count;
    size_t capacity;
    uint32_t sm_version;
} Forms;

void forms_add(Forms *forms, const Family *family, Random *random);
uint64_t random_operand(Random *random, Type type);

bool has(const Case *c, const char *word);
/* The position in "x|y|z" of the first word of the form that is among them, or -1. */
int choice(const Case *c, const char *words);
bool is(const Case *c, const char *opcode);

static inline Outcome gives(Integer value)
{
    return (Outcome){{(uint64_t)value}};
}

static inline Outcome gives_both(Integer first, Integer second)
{
    return (Outcome){{(uint64_t)first, (uint64_t)second}};
}

#define UNDEFINED ((Outcome){.is_undefined = true})

static inline Type result_type(const Case *c)
{
    return c->form->types[OPERANDS];
}

Integer extended(uint64_t bits, uint32_t width, bool is_signed);
Integer clamped(Integer value, uint32_t width, bool is_signed);
Integer integer(const Case *c, size_t operand);

Real real_of(Type type, uint64_t bits);
/* A subnormal becomes zero if the form says .ftz. */
Real real(const Case *c, size_t operand);
/* `mode` is one of <fenv.h>'s. */
uint64_t rounded(Type type, Real value, int mode);
/* Rounds, clamps and flushes as the form says. */
uint64_t float_result(const Case *c, Real value);
int rounding_of(const Case *c);
/* Of two operands that the form's comparison is between. */
bool compares(const Case *c, Real a, Real b);
/* The least or greatest, as min and max pick it. */
Real extreme_of(Real a, Real b, bool wants_least);

typedef enum { FUSED, QUOTIENT, ROOT } RealOperation;
/* a * b + c, a / b or the root of a. If a Real cannot hold it, its last bit is set, so it rounds correctly.
 */
Real exactly(RealOperation operation, Real a, Real b, Real c, int mode);

#endif
