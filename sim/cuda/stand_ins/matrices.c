#include "sim/cuda/stand_ins/matrices.h"

#include "base/alloc.h"
#include "isa/exec/narrow_float.h"

#include <string.h>

enum { TILE_COLUMNS = 32 };

Matrix matrix_new(DataType type, uint64_t rows, uint64_t columns)
{
    return (Matrix){{.row_step = 1, .column_step = (int64_t)rows, .type = (uint8_t)type},
                    alloc_zeroed(rows * columns + 1, data_bits(type) / 8),
                    rows,
                    columns};
}

Matrix matrix_transposed(Matrix matrix)
{
    return (Matrix){view_transposed(matrix.view), matrix.start, matrix.columns, matrix.rows};
}

/* Within a group of 32 columns. */
static uint64_t place_in_tiles(Tiling tiling, uint64_t row, uint64_t column)
{
    if (tiling == TILING_COL4_4R2_8C)
        return row / 8 * 256 + row % 2 * 128 + column / 4 * 16 + row % 8 / 2 * 4 + column % 4;
    if (tiling == TILING_COL32_2R_4R4)
        row = row / 32 * 32 + row % 8 / 2 * 8 + row % 32 / 8 * 2 + row % 2;
    return row * TILE_COLUMNS + column;
}

static int64_t index_of(const View *view, uint64_t row, uint64_t column)
{
    if (!view->tiling)
        return (int64_t)row * view->row_step + (int64_t)column * view->column_step;
    uint64_t down = view->has_transposed_tiles ? column : row,
             across = view->has_transposed_tiles ? row : column;
    return (int64_t)(across / TILE_COLUMNS) * view->column_step +
           (int64_t)place_in_tiles(view->tiling, down, across % TILE_COLUMNS);
}

bool view_reach(const View *view, uint64_t rows, uint64_t columns, int64_t *from, int64_t *to)
{
    double down = (double)(rows - 1) * (double)view->row_step;
    double across = (double)(columns - 1) * (double)view->column_step;
    if (view->tiling) {
        double tile_rows = view->tiling == TILING_COL32 ? 1 : view->tiling == TILING_COL4_4R2_8C ? 8 : 32;
        down = ceil((double)(view->has_transposed_tiles ? columns : rows) / tile_rows) * tile_rows *
                   TILE_COLUMNS -
               1;
        across = floor((double)((view->has_transposed_tiles ? rows : columns) - 1) / TILE_COLUMNS) *
                 (double)view->column_step;
    }
    /* Below this, doubles count exactly. */
    if (fabs(down) + fabs(across) > 0x1p46)
        return false;
    double bytes = data_bits(view->type) / 8.0;
    *from = (int64_t)floor((fmin(down, 0) + fmin(across, 0)) * bytes);
    *to = (int64_t)ceil((fmax(down, 0) + fmax(across, 0) + 1) * bytes);
    return true;
}

uint8_t *matrix_element(const Matrix *matrix, uint64_t row, uint64_t column)
{
    return matrix->start + (index_of(&matrix->view, row, column) * data_bits(matrix->view.type) >> 3);
}

/* A program's pointer need not be aligned. */
#define LOAD(Type, at) (*(Type *)memcpy(&(Type){0}, at, sizeof(Type)))
#define STORE(Type, at, value) memcpy(at, &(Type){(Type)(value)}, sizeof(Type))

static DataType part_type(DataType type)
{
    return data_is_complex(type) ? type - C_32F : type;
}

static double load_real(DataType type, const uint8_t *at)
{
    switch (type) {
    case R_32F: return LOAD(float, at);
    case R_64F: return LOAD(double, at);
    case R_16F: return narrow_value(&fp16_format, LOAD(uint16_t, at));
    case R_16BF: return narrow_value(&bf16_format, LOAD(uint16_t, at));
    case R_8I: return LOAD(int8_t, at);
    case R_32I: return LOAD(int32_t, at);
    case R_64I: return (double)LOAD(int64_t, at);
    case R_E4M3:
    case R_E5M2: return fp8_value(type == R_E5M2, *at);
    default: return *at;
    }
}

static int64_t whole_between(double value, double least, double most)
{
    return isnan(value) ? 0 : (int64_t)nearbyint(fmin(fmax(value, least), most));
}

static void store_real(DataType type, uint8_t *at, double value)
{
    switch (type) {
    case R_32F: STORE(float, at, value); break;
    case R_64F: STORE(double, at, value); break;
    case R_16F: STORE(uint16_t, at, narrow_bits(&fp16_format, value, FE_TONEAREST)); break;
    case R_16BF: STORE(uint16_t, at, narrow_bits(&bf16_format, value, FE_TONEAREST)); break;
    case R_8I: STORE(int8_t, at, whole_between(value, INT8_MIN, INT8_MAX)); break;
    case R_32I: STORE(uint32_t, at, whole_between(value, -0x1p62, 0x1p62)); break;
    case R_64I: STORE(int64_t, at, whole_between(value, -0x1p62, 0x1p62)); break;
    case R_E4M3:
    case R_E5M2: *at = (uint8_t)fp8_bits(type == R_E5M2, (float)value); break;
    default: *at = (uint8_t)whole_between(value, 0, UINT8_MAX);
    }
}

static Number get_stored(const Matrix *matrix, uint64_t row, uint64_t column)
{
    DataType type = matrix->view.type;
    const uint8_t *at = matrix_element(matrix, row, column);
    if (type == R_BIT)
        return *at >> (index_of(&matrix->view, row, column) & 7) & 1;
    if (!data_is_complex(type))
        return load_real(type, at);
    double imaginary = load_real(part_type(type), at + data_bits(type) / 16);
    return number_of(load_real(part_type(type), at), matrix->view.is_conjugated ? -imaginary : imaginary);
}

Number matrix_get(const Matrix *matrix, uint64_t row, uint64_t column)
{
    const View *view = &matrix->view;
    if (view->part == PART_WHOLE)
        return get_stored(matrix, row, column);
    if (row == column && view->has_unit_diagonal)
        return 1;
    if (row == column && view->rest == REST_CONJUGATED)
        return creal(get_stored(matrix, row, column));
    if (matrix_stores(matrix, row, column))
        return get_stored(matrix, row, column);
    if (view->rest == REST_ZERO)
        return 0;
    /* NOLINTNEXTLINE(readability-suspicious-call-argument): the mirror image */
    Number mirrored = get_stored(matrix, column, row);
    return view->rest == REST_CONJUGATED ? conj(mirrored) : mirrored;
}

void matrix_set(const Matrix *matrix, uint64_t row, uint64_t column, Number value)
{
    DataType type = matrix->view.type;
    uint8_t *at = matrix_element(matrix, row, column);
    if (type == R_BIT) {
        int place = (int)(index_of(&matrix->view, row, column) & 7);
        *at = (uint8_t)((*at & ~(1 << place)) | (value != 0) << place);
        return;
    }
    store_real(part_type(type), at, creal(value));
    if (data_is_complex(type))
        store_real(part_type(type), at + data_bits(type) / 16,
                   row == column && matrix->view.rest == REST_CONJUGATED ? 0 : cimag(value));
}

double round_operand(Math math, double value)
{
    const NarrowFormat *format = math == MATH_BF16 ? &bf16_format : &fp16_format;
    if (math == MATH_TF32)
        return float_of_bits(tf32_bits((float)value, FE_TONEAREST));
    if (math == MATH_FP16 || math == MATH_FP16_SUMS || math == MATH_BF16)
        return narrow_value(format, narrow_bits(format, value, FE_TONEAREST));
    return value;
}
