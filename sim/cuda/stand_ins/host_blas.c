#include "sim/cuda/stand_ins/host_blas.h"

#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The routines of the Fortran interface take every type by address, and then the lengths of their strings. */
typedef void Multiply(const char *, const char *, const int *, const int *, const int *, const void *,
                      const void *, const int *, const void *, const int *, const void *, void *, const int *,
                      size_t, size_t);
typedef void Solve(const char *, const char *, const char *, const char *, const int *, const int *,
                   const void *, const void *, const int *, void *, const int *, size_t, size_t, size_t,
                   size_t);
typedef union {
    void *found;
    Multiply *multiply;
    Solve *solve;
} Routine;

/* Sums of 8-bit products are exact in doubles. */
static DataType type_of_sums(Math math)
{
    if (math >= MATH_COMPLEX32)
        return math == MATH_COMPLEX32 ? C_32F : C_64F;
    return math == MATH_FP64 || math == MATH_INT8 ? R_64F : R_32F;
}

static const void *one_of(DataType type)
{
    static const float single_one[2] = {1};
    static const double double_one[2] = {1};
    return type == R_32F || type == C_32F ? (const void *)single_one : double_one;
}

static Routine find_routine(Evaluation *run, DataType type, const char *stem)
{
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NODELETE);
    char *name = text_format("%c%s_", "sd??cz"[type], stem);
    Routine routine = {library ? dlsym(library, name) : NULL};
    free(name);
    if (!routine.found)
        run->has_failed = !run_failure(run->error, place_of(run->call->name),
                                       "Install OpenBLAS: `apt install libopenblas0` on Debian and Ubuntu.",
                                       "its values need OpenBLAS: %s", dlerror());
    if (library)
        dlclose(library);
    return routine;
}

static bool needs_rounding(const Matrix *matrix, Math math)
{
    return matrix->view.type == R_32F && math != MATH_FP32;
}

static Matrix copy_as(const Matrix *from, Math math)
{
    Matrix copy = matrix_new(type_of_sums(math), from->rows, from->columns);
    bool rounds = needs_rounding(from, math);
    for (uint64_t column = 0; column < from->columns; column++) {
        for (uint64_t row = 0; row < from->rows; row++) {
            Number value = matrix_get(from, row, column);
            matrix_set(&copy, row, column, rounds ? round_operand(math, creal(value)) : value);
        }
    }
    return copy;
}

typedef struct {
    const void *data;
    int leading;
    char operation;
    void *copy;
} BlasOperand;

/* It is read along its memory, and where BLAS can take it as it lies, not at all. */
static BlasOperand operand_of(const Matrix *matrix, Math math)
{
    bool is_by_rows = llabs(matrix->view.column_step) < llabs(matrix->view.row_step);
    Matrix stored = is_by_rows ? matrix_transposed(*matrix) : *matrix;
    const View *view = &stored.view;
    bool is_ready = view->type == type_of_sums(math) && !needs_rounding(matrix, math) && !view->part &&
                    !view->tiling && !view->is_conjugated && view->row_step == 1 &&
                    view->column_step >= (int64_t)stored.rows && view->column_step <= INT32_MAX &&
                    (uintptr_t)stored.start % (data_bits(view->type) / 8) == 0;
    if (!is_ready)
        stored = copy_as(&stored, math);
    return (BlasOperand){stored.start, (int)view->column_step, is_by_rows ? 'T' : 'N',
                         is_ready ? NULL : stored.start};
}

Matrix host_multiply(Evaluation *run, const Matrix *a, const Matrix *b)
{
    Math math = (Math)run->call->math;
    DataType type = type_of_sums(math);
    Routine routine = find_routine(run, type, "gemm");
    if (!routine.found)
        return (Matrix){0};
    int m = (int)a->rows, n = (int)b->columns, k = (int)a->columns;
    Matrix product = matrix_new(type, a->rows, b->columns);
    BlasOperand left = operand_of(a, math), right = operand_of(b, math);
    routine.multiply(&left.operation, &right.operation, &m, &n, &k, one_of(type), left.data, &left.leading,
                     right.data, &right.leading, one_of(type), product.start, &m, 1, 1);
    free(left.copy);
    free(right.copy);
    return product;
}

Matrix host_solve(Evaluation *run, const Matrix *triangle, const Matrix *b)
{
    Math math = (Math)run->call->math;
    Routine routine = find_routine(run, type_of_sums(math), "trsm");
    if (!routine.found)
        return (Matrix){0};
    int m = (int)b->rows, n = (int)b->columns;
    Matrix a = copy_as(triangle, math), x = copy_as(b, math);
    routine.solve("L", triangle->view.part == PART_LOWER ? "L" : "U", "N", "N", &m, &n, one_of(x.view.type),
                  a.start, &m, x.start, &m, 1, 1, 1, 1);
    free(a.start);
    return x;
}
