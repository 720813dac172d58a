/* Random functions, compiled for both sides, must give the same bits on the device as on the host. */
#include "tests/support/cuda.h"
#include "tests/support/random.h"

enum { FUNCTIONS = 24, STATEMENTS = 9, VARIABLES = 3, EXPRESSION_DEPTH = 2 };

/* In a pattern, u, w, f and d after a $ are expressions of 32 bits, 64 bits, float and double; c is a
 * condition, s statements, k a constant and v a variable's number. All of it is defined behaviour with an
 * exact result. */
static const char *const words[] = {
    "$u + $u",
    "$u - $u",
    "$u * $u",
    "$u & $u",
    "$u | ~$u",
    "$u ^ $u",
    "$u << $u % 32",
    "$u >> $k % 32",
    "u32((int)$u >> $u % 32)",
    "$u / ($u | 1)",
    "$u % ($k | 1)",
    "u32((int)$u / (int)($u % 999 + 1))",
    "$c ? $u : $u",
    "u32($w >> 32)",
    "(u32)$w",
    "(u32)$c",
    "(u32)(int8_t)$u",
    "(u32)(uint16_t)$u",
    "least($u, $u)",
    "u32(least<int>($u, $u))",
    "(u32)whole($f)",
    "table[$u % 8]",
    "helper($u, $u)",
};
static const char *const wide_words[] = {
    "$w + $w",
    "$w - $w",
    "$w * $w",
    "$w ^ $w",
    "$w << $u % 64",
    "$w >> $k % 64",
    "u64((int64_t)$w >> $u % 64)",
    "(u64)$u * $u",
    "u64((int64_t)(int)$u * (int)$u)",
    "$w / ($w | 1)",
    "$w + ((u64)$u << 3)",
    "$c ? $w : $w",
    "(u64)whole($d)",
    "least($w, $w)",
};
static const char *const floats[] = {
    "$f + $f",           "$f - $f",          "$f * $f",          "$f / $f",
    "fmaf($f, $f, -$f)", "sqrtf(fabsf($f))", "float($u % 1000)", "float((int)$u)",
    "(float)$d",         "$c ? $f : $f",     "floorf($f)",       "(float)$w",
};
static const char *const doubles[] = {
    "$d + $d",
    "$d * $d",
    "$d / $d",
    "fma($d, -$d, $d)",
    "sqrt(fabs($d))",
    "(double)$f",
    "double((int64_t)$w)",
    "$c ? $d : $d",
    "rint($d)",
};
static const char *const conditions[] = {
    "$u < $u", "(int)$u >= (int)$u", "$u % 3 == 0", "$w > $w",  "(int64_t)$w <= (int64_t)$w",
    "$f < $f", "!($d >= $d)",        "$c && $c",    "$c || $c", "$c != $c",
};
static const char *const statements[] = {
    "u$v += $u;",
    "u$v ^= $u;",
    "w$v += $w;",
    "f$v = tame($f);",
    "d$v = tame($d);",
    "table[$u % 8] += $u;",
    "if ($c) {$s}",
    "if ($c) {$s} else {$s}",
    "if ($u % 29 == 0) return $w;",
    "for (u32 i = $u % 5; i--;) {$s if ($c) continue; $s if ($c) break; u$v += i;}",
    "for (u32 i = 0; i < common % 4; i++) {common += i * blocks; $s common -= i * blocks;}",
    "switch ($u % 6) {case 0: $s case 1: $s break; case 3: $s break; case 4: $s break; default: $s}",
};
enum { PLAIN_STATEMENTS = 6 };

/* `depth` counts down through the statements to 0, and on below that through an expression. */
static void expand(Text *out, Random *random, const char *pattern, int depth);

static void write_expression(Text *out, Random *random, char type, int depth)
{
    bool is_leaf = depth < -EXPRESSION_DEPTH || random_below(random, 4) == 0;
    text_append(out, "(");
    if (type == 'c')
        expand(out, random, is_leaf ? "u$v & 4 ? true : false" : random_item(random, conditions), depth - 1);
    else if (is_leaf && type == 'u')
        expand(out, random,
               random_item(random, ((const char *[]){"u$v", "u$v", "u$v", "$k", "common", "blocks"})), depth);
    else if (is_leaf)
        text_append(out, "%c%u", type, random_below(random, VARIABLES));
    else if (type == 'u' || type == 'w')
        expand(out, random, type == 'u' ? random_item(random, words) : random_item(random, wide_words),
               depth - 1);
    else
        expand(out, random, type == 'f' ? random_item(random, floats) : random_item(random, doubles),
               depth - 1);
    text_append(out, ")");
}

static void expand(Text *out, Random *random, const char *pattern, int depth)
{
    for (; *pattern; pattern++) {
        if (*pattern != '$')
            text_append(out, "%c", *pattern);
        else if (*++pattern == 'v')
            text_append(out, "%u", random_below(random, VARIABLES));
        else if (*pattern == 'k')
            text_append(out, "%uU", (uint32_t)random_bits(random) >> random_below(random, 32));
        else if (*pattern == 's')
            expand(out, random,
                   statements[random_below(random, depth > 1 ? COUNT_OF(statements) : PLAIN_STATEMENTS)],
                   depth - 1);
        else
            write_expression(out, random, *pattern, depth < 0 ? depth : -1);
    }
}

static void check_random_functions(const char *gpu, uint64_t seed)
{
    Random random = {seed};
    Text source = {0};
    text_append(&source, "#include \"differential.cuh\"\n");
    for (int function = 0; function < FUNCTIONS; function++) {
        text_append(&source, "BEGIN(%d)\n", function);
        for (int i = 0; i < STATEMENTS; i++)
            expand(&source, &random, "$s\n", 3);
        text_append(&source, "END\n");
    }
    text_append(&source, "int main() { return check_up_to<%d>(); }\n", FUNCTIONS - 1);
    assert_passes(build_with(write_file("random.cu", keep(source.data)), gpu, "-fmad=false"), gpu);
}

#define RANDOM_ON(sm_version, gpu)                                                                           \
    Test(differential, sm_##sm_version)                                                                      \
    {                                                                                                        \
        check_random_functions(gpu, test_seed() * 100 + sm_version);                                         \
    }
/* Compiling is most of the cost. These GPUs' code is close to that of another here. */
#define SLOWLY_RANDOM_ON(sm_version, gpu)                                                                    \
    Test(more_generations, random_sm_##sm_version)                                                           \
    {                                                                                                        \
        skip_unless_slow_tests_are_wanted();                                                                 \
        check_random_functions(gpu, test_seed() * 100 + sm_version);                                         \
    }
RANDOM_ON(20, "gtx480")
RANDOM_ON(35, "k40")
RANDOM_ON(52, "gtx980")
SLOWLY_RANDOM_ON(53, "jetson-nano")
SLOWLY_RANDOM_ON(60, "p100")
SLOWLY_RANDOM_ON(62, "jetson-tx2")
RANDOM_ON(70, "v100")
RANDOM_ON(75, "t4")
SLOWLY_RANDOM_ON(80, "a100")
SLOWLY_RANDOM_ON(86, "rtx3070")
RANDOM_ON(87, "orin-nano-4gb")
SLOWLY_RANDOM_ON(89, "rtx4090")
RANDOM_ON(90, "h100")
RANDOM_ON(100, "b200")
SLOWLY_RANDOM_ON(120, "rtx5090")
