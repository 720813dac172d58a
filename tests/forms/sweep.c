/* Which forms are tried, and how. */
#include "tests/forms/trial.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

/* ptxas 12.9 makes wrong code for these unless their operands are in registers. */
static bool needs_registers(const Form *form)
{
    const char *opcode = form->words[0], *b = strstr(form->text, "$b");
    if (form->sm_version >= 120 && starts_with(opcode, "vabsdiff") && strstr(form->text, ".sat"))
        return true; /* the uniform datapath loses the absolute value */
    /* It drops a constant's selector, and encodes vset with one as what nvdisasm takes for a store. */
    if (form->sm_version < 70)
        return (b && b[strlen("$b0")] == '.') || strcmp(opcode, "vset") == 0;
    /* It reads szext's parameter from bank 24. */
    return form->sm_version < 90 && strcmp(opcode, "szext") == 0;
}

/* Nor can it take every constant. */
static uint64_t safe_constant(const Form *form, Type type, uint64_t value)
{
    /* It miscounts a field that is longer than a word, or starts past it. */
    if (starts_with(form->text, "bf") && type.kind == 'n')
        return value % 32;
    /* Before Volta it cuts a video instruction's to 16 bits. */
    if (form->text[0] == 'v' && form->sm_version < 70)
        return value % 0x8000;
    /* It takes slct's integer for a float, which may be a NaN. */
    if (starts_with(form->text, "slct") && type.kind == 's')
        return (value & ~bit(30)) | 1;
    /* It negates the least integer for sub.sat, and gives a negative number times 0 a high word of -1. */
    return starts_with(form->text, "sub.sat.s32") || starts_with(form->text, "mad.hi.cc") ? value | 1 : value;
}

/* Where it widens the result, ptxas can take this one's 1.0 for the integer 1. */
static bool sets_a_float(const Form *form)
{
    return strcmp(form->words[0], "set") == 0 && form->types[OPERANDS].kind == 'f';
}

/* The first operand is never a constant, or ptxas would work the result out itself. */
static Trial trial_of(const Form *form, Random *random, bool varies)
{
    Trial trial = {form, .extends_sign = random_below(random, 2)};
    bool is_uniform = random_below(random, 3) == 0;
    for (size_t i = 0; varies && !needs_registers(form) && i < OPERANDS; i++) {
        trial.origins[i] = i && random_below(random, 2)                 ? FROM_CONSTANT
                           : is_uniform || random_below(random, 3) == 0 ? FROM_PARAMETER
                                                                        : FROM_LANE;
        trial.constants[i] = safe_constant(form, form->types[i], random_operand(random, form->types[i]));
    }
    return trial;
}

typedef struct {
    Trial *items;
    size_t count;
} Trials;

/* Each family is as likely as another, however many forms it has. */
static const Form *random_form(const Forms *forms, const size_t *starts, size_t family, Random *random)
{
    return &forms->items[starts[family] + random_below(random, starts[family + 1] - starts[family])];
}

static bool can_feed(const Form *first, const Form *second, Type operand)
{
    Type result = first->types[OPERANDS];
    /* Without a rounding, a product may be fused with a sum. */
    bool may_be_fused =
        result.kind == 'f' && strcmp(first->words[0], "mul") == 0 && first->words[1][0] != 'r';
    /* ptxas merges a saturation with what comes before it as if their signs agreed. */
    bool is_merged_wrongly =
        sets_a_float(first) || sets_a_float(second) || starts_with(second->text, "cvt.sat");
    /* On Blackwell it takes the negation that makes cnot's result for that of the number it feeds. */
    is_merged_wrongly |=
        first->sm_version >= 100 && starts_with(first->text, "cnot") && strstr(second->text, "neg.");
    /* Before Volta it also drops a sign from a carry chain, and takes set's result to be as narrow as its
     * operands. */
    is_merged_wrongly |=
        first->sm_version < 70 && (strstr(second->text, ".cc") || starts_with(first->text, "set."));
    return operand.bits == result.bits && operand.count == result.count && operand.kind != 'n' &&
           operand.fraction_bits == result.fraction_bits && !may_be_fused && !is_merged_wrongly;
}

/* `starts` has the first form of each family, and then the end of the last. */
static void add_pairs(Trials *trials, const Forms *forms, const size_t *starts, size_t families, size_t pairs,
                      Random *random)
{
    while (trials->count < 2 * pairs) {
        size_t family = random_below(random, families), operand = random_below(random, 3);
        const Form *first = random_form(forms, starts, family, random);
        const Form *second = random_form(
            forms, starts, random_below(random, 16) ? random_below(random, families) : family, random);
        if (!can_feed(first, second, second->types[operand]))
            continue;
        trials->items[trials->count] = trial_of(first, random, random_below(random, 2));
        trials->items[trials->count++].origins[0] = FROM_LANE;
        trials->items[trials->count] = trial_of(second, random, random_below(random, 2));
        trials->items[trials->count++].origins[operand] = FROM_PREVIOUS;
    }
}

/* With a `share` of 1 every form is tried twice: on the lanes' own operands, and on a mix with others.
 * Otherwise one in so many is tried once, and at least one of each family. */
static void add_singles(Trials *trials, const Form *first, const Form *end, uint32_t share, Random *random)
{
    size_t before = trials->count;
    for (const Form *form = first; form < end; form++) {
        if (share == 1)
            trials->items[trials->count++] = trial_of(form, random, false);
        if (random_below(random, share) == 0 || (form + 1 == end && trials->count == before))
            trials->items[trials->count++] = trial_of(form, random, share == 1 || random_below(random, 2));
    }
}

static void sweep(const char *gpu, uint32_t share)
{
    enum { MOST_FAMILIES = 400, PAIRS = 1500, PAIRED_TABLES = 3 };
    static const Family *const tables[] = {integer_families, float_families,  conversion_families,
                                           video_families,   atomic_families, warp_families};
    Forms forms = {.sm_version = config_sm_version(&load_config(gpu, "")->values)};
    Random random = {test_seed() * 100 + forms.sm_version};
    size_t starts[MOST_FAMILIES] = {0}, families = 0, paired_families = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Family *family = tables[i]; family->pattern; family++) {
            if (family->first_sm > forms.sm_version)
                continue;
            forms_add(&forms, family, &random);
            cr_assert_lt(++families, MOST_FAMILIES);
            starts[families] = forms.count;
        }
        paired_families = i < PAIRED_TABLES ? families : paired_families;
    }
    keep(forms.items);
    Trials trials = {keep(alloc_zeroed(2 * (forms.count + PAIRS), sizeof(Trial)))};
    add_pairs(&trials, &forms, starts, paired_families, PAIRS / share, &random);
    for (size_t i = 0; i < families; i++)
        add_singles(&trials, forms.items + starts[i], forms.items + starts[i + 1], share, &random);
    cr_log_info("%zu trials of %zu forms on %s", trials.count, forms.count, gpu);
    check_trials(gpu, trials.items, trials.count, &random);
}

#define SOME_FORMS(name, gpu)                                                                                \
    Test(forms, name)                                                                                        \
    {                                                                                                        \
        sweep(gpu, 16);                                                                                      \
    }
SOME_FORMS(sm_60, "p100")
SOME_FORMS(sm_75, "t4")
SOME_FORMS(sm_90, "h100")
SOME_FORMS(sm_120, "rtx5090")

#define ALL_FORMS(name, gpu)                                                                                 \
    Test(all_forms, name)                                                                                    \
    {                                                                                                        \
        skip_unless_slow_tests_are_wanted();                                                                 \
        sweep(gpu, 1);                                                                                       \
    }
ALL_FORMS(sm_35, "k40")
ALL_FORMS(sm_52, "gtx980")
ALL_FORMS(sm_60, "p100")
ALL_FORMS(sm_62, "jetson-tx2")
ALL_FORMS(sm_70, "v100")
ALL_FORMS(sm_75, "t4")
ALL_FORMS(sm_80, "a100")
ALL_FORMS(sm_86, "rtx3070")
ALL_FORMS(sm_89, "rtx4090")
ALL_FORMS(sm_90, "h100")
ALL_FORMS(sm_100, "b200")
ALL_FORMS(sm_120, "rtx5090")
