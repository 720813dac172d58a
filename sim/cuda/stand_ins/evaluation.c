#include "sim/cuda/stand_ins/evaluation.h"

#include "base/alloc.h"
#include "sim/cuda/stand_ins/random.h"

#include <inttypes.h>
#include <string.h>

/* Mappings of virtual memory that follow each other are allocations of their own. */
static bool is_in_memory(const DeviceMemory *memory, uint64_t from, uint64_t to)
{
    while (from < to) {
        const Allocation *allocation = device_memory_find(memory, from, 1);
        if (!allocation)
            return false;
        from = allocation->address + allocation->bytes;
    }
    return true;
}

static Matrix refuse(Evaluation *run, const char *role, uint64_t address, uint64_t rows, uint64_t columns)
{
    if (!run->has_failed)
        error_set(run->error, SMSIM_FAILED, place_of(run->call->name),
                  "Check that pointer, and the call's sizes, leading dimensions, strides and types.",
                  "out of bounds: %s, of %" PRIu64 " by %" PRIu64 " elements at %#" PRIx64
                  ", is not all in device memory (member %" PRIu64 " of a batch of %" PRIu64 ")",
                  role, rows, columns, address, run->member, run->call->batch);
    run->has_failed = true;
    return (Matrix){0};
}

Matrix find_matrix(Evaluation *run, const View *view, uint64_t rows, uint64_t columns, const char *role)
{
    uint64_t address = view->address, bits = data_bits(view->type);
    if (view->is_pointer_array) {
        address += run->member * sizeof address;
        if (!device_memory_find(run->memory, address, sizeof address))
            return refuse(run, "an array of pointers", view->address, run->call->batch, 1);
        memcpy(&address, device_memory_at(run->memory, address), sizeof address);
    } else {
        uint64_t elements = run->member * (uint64_t)view->batch_step;
        address += bits < 8 ? elements / 8 : elements * (bits / 8);
    }
    int64_t from = 0, to = 0;
    if (run->has_failed || !view_reach(view, rows, columns, &from, &to) ||
        !device_memory_find(run->memory, address, 1) ||
        !is_in_memory(run->memory, address + (uint64_t)from, address + (uint64_t)to) ||
        (uint64_t)-from > address)
        return refuse(run, role, address, rows, columns);
    return (Matrix){*view, device_memory_at(run->memory, address), rows, columns};
}

Matrix find_optional(Evaluation *run, const View *view, uint64_t rows, uint64_t columns, const char *role)
{
    return view->address ? find_matrix(run, view, rows, columns, role) : (Matrix){0};
}

Scale find_factor(Evaluation *run, const Factor *factor, const char *role)
{
    Matrix matrix = find_optional(run, &factor->view, run->call->m, run->call->n, role);
    if (matrix.start && !matrix.view.row_step && !matrix.view.column_step)
        return (Scale){.value = matrix_get(&matrix, 0, 0)};
    return (Scale){matrix, number_of(factor->real, factor->imaginary)};
}

static void evaluate_random(Evaluation *run)
{
    const LibraryCall *call = run->call;
    View numbers = {call->d.address, 1, .type = call->random.is_wide ? R_64I : R_32I};
    View words = {call->c.address, 1, .type = R_8U};
    Matrix out = find_matrix(run, &numbers, call->m, 1, "the output");
    Matrix state = find_matrix(run, &words, random_state_bytes(&call->random), 1, "the generator's state");
    if (!run->has_failed)
        random_fill(&call->random, (RandomState *)(void *)state.start, out.start, call->m);
}

bool call_is_sound(const LibraryCall *call)
{
    const Epilogue *after = &call->epilogue;
    const View *views[] = {&call->a,          &call->b,          &call->c,           &call->d,
                           &call->alpha.view, &call->beta.view,  &after->bias,       &after->aux,
                           &after->a_scale,   &after->b_scale,   &after->c_scale,    &after->d_scale,
                           &after->aux_scale, &after->d_largest, &after->aux_largest};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (!data_bits(views[i]->type))
            return false;
    }
    return memchr(call->name, 0, sizeof call->name) && call->kind < CALL_KINDS && call->math < MATH_KINDS &&
           call->m && call->n && call->batch &&
           (call->kind != CALL_RANDOM ||
            (random_is_sound(&call->random, call->m) && call->c.address % 8 == 0));
}

bool call_evaluate(const LibraryCall *call, const DeviceMemory *memory, SmsimError *error)
{
    static void (*const evaluators[CALL_KINDS])(Evaluation *) = {
        [CALL_PRODUCT] = evaluate_product,
        [CALL_SUM] = evaluate_sum,
        [CALL_COPY] = evaluate_pairs,
        [CALL_SWAP] = evaluate_pairs,
        [CALL_ROTATE] = evaluate_pairs,
        [CALL_DOT] = evaluate_reduction,
        [CALL_NORM] = evaluate_reduction,
        [CALL_ABSOLUTE_SUM] = evaluate_reduction,
        [CALL_FIND_LARGEST] = evaluate_reduction,
        [CALL_FIND_SMALLEST] = evaluate_reduction,
        [CALL_SOLVE] = evaluate_solve,
        [CALL_FACTOR] = evaluate_factor,
        [CALL_SOLVE_FACTORED] = evaluate_with_factors,
        [CALL_INVERT_FACTORED] = evaluate_with_factors,
        [CALL_INVERT] = evaluate_with_factors,
        [CALL_RANDOM] = evaluate_random};
    Evaluation run = {call, memory, 0, error, false};
    for (; run.member < call->batch && !run.has_failed; run.member++)
        evaluators[call->kind](&run);
    return !run.has_failed;
}
