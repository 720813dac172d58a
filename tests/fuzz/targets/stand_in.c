/* The words that a recording stores for a library's call. */
#include "base/bytes.h"
#include "sim/cuda/stand_ins/plans.h"
#include "sim/model/config/config.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const gpus[] = {"gtx480", "v100", "t4", "a100", "h100"};
    static Config configs[COUNT_OF(gpus)];
    uint64_t words[STAND_IN_WORDS];
    ByteCursor cursor = {data, data + size, false};
    for (size_t i = 0; i < STAND_IN_WORDS; i++)
        words[i] = take_number(&cursor);
    Problem problem;
    for (size_t i = 0; i < COUNT_OF(gpus) && problem_decode(words, &problem); i++) {
        fuzz_require(configs[i].name[0] || config_load(&configs[i], gpus[i], NULL, 0, &(SmsimError){0}),
                     "a built-in GPU loads");
        Plan plans[MOST_PLANS];
        for (size_t count = plans_for(&problem, &configs[i].values, plans); count--;)
            fuzz_require(plans[count].kernel.source && plan_blocks(&plans[count]) && plans[count].steps,
                         "a plan has a kernel and work for it");
    }
    return 0;
}
