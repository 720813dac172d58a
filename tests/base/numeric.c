#include "base/numeric.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

Test(numeric, a_divisor_divides_exactly_and_dealing_can_be_undone)
{
    Random random = {11};
    for (uint32_t round = 0; round < 20000; round++) {
        uint32_t value = round < 300 ? round + 1 : 1 + random_below(&random, bit(1 + round % 31));
        uint64_t any = random_bits(&random) >> (1 + round % 63), largest = INT64_MAX / value * value;
        const uint64_t numbers[] = {any, any / value * value, largest, largest - 1, INT64_MAX};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            Dealt dealt = interleave(numbers[i], divisor_of(value));
            if (dealt.round != numbers[i] / value || dealt.bucket >= value ||
                item_dealt(dealt, value) != numbers[i])
                cr_assert_fail("%llu by %u", (unsigned long long)numbers[i], value);
        }
    }
}
