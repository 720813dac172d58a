/* Between registers, where each word of a wide value is a vector of its own, and memory's order. */
#ifndef SMSIM_EXEC_OPS_LAYOUTS_H
#define SMSIM_EXEC_OPS_LAYOUTS_H

#include "isa/exec/lanes.h"

enum { MATRIX_ROWS = 8, MATRIX_ROW_BYTES = 16, MOST_MATRICES = 4 };

/* Lane i gets the 16 bytes at host + offsets[i]. */
ALWAYS_INLINE void gather_quads(const uint8_t *host, const uint32_t *offsets, Lanes out[QUAD])
{
    EACH_VECTOR (v) {
        const uint32_t *own = offsets + v * VECTOR_LANES;
        Words rows[QUAD] = {quads_at(host, own, QUAD), quads_at(host, own + 1, QUAD),
                            quads_at(host, own + 2, QUAD), quads_at(host, own + 3, QUAD)};
        transpose_quads(rows);
#pragma GCC unroll 4
        for (size_t word = 0; word < QUAD; word++)
            ((Words *)&out[word])[v] = rows[word];
    }
}

/* To the packed form of packed_lanes.h. */
ALWAYS_INLINE void pack_lanes(const Lanes *restrict registers, size_t bytes, uint8_t *restrict packed)
{
    const Words *in = (const Words *)registers;
    if (bytes < 4) {
        EACH_LANE (i) {
            uint16_t value = (uint16_t)registers->u[i];
            if (bytes == 1)
                packed[i] = (uint8_t)value;
            else
                memcpy(packed + 2 * i, &value, 2);
        }
        return;
    }
    EACH_VECTOR (v) {
        uint8_t *out = packed + v * VECTOR_LANES * bytes;
        if (bytes == 4) {
            *(Words *)out = in[v];
        } else if (bytes == 8) {
            put_quads(out, QUAD * bytes, zip_low(in[v], in[VECTORS + v]));
            put_quads(out + QUAD_BYTES, QUAD * bytes, zip_high(in[v], in[VECTORS + v]));
        } else {
            Words rows[QUAD] = {in[v], in[VECTORS + v], in[2 * (size_t)VECTORS + v],
                                in[3 * (size_t)VECTORS + v]};
            transpose_quads(rows);
#pragma GCC unroll 4
            for (size_t lane = 0; lane < QUAD; lane++)
                put_quads(out + lane * QUAD_BYTES, QUAD * bytes, rows[lane]);
        }
    }
}

/* And back, for 4, 8 or 16 bytes. */
ALWAYS_INLINE void unpack_lanes(const uint8_t *packed, size_t bytes, Lanes *registers)
{
    static const uint32_t pair_offsets[] = {0, 32, 64, 96};
#define FOUR(n) 16 * (n), 16 * (n) + 16, 16 * (n) + 32, 16 * (n) + 48
    static const uint32_t quad_offsets[] = {FOUR(0),  FOUR(4),  FOUR(8),  FOUR(12),
                                            FOUR(16), FOUR(20), FOUR(24), FOUR(28)};
#undef FOUR
    Words *out = (Words *)registers;
    if (bytes == 16) {
        gather_quads(packed, quad_offsets, registers);
        return;
    }
    EACH_VECTOR (v) {
        const uint8_t *in = packed + v * VECTOR_LANES * bytes;
        if (bytes == 4) {
            out[v] = *(const Words *)in;
        } else {
            Words first = quads_at(in, pair_offsets, 1), second = quads_at(in + QUAD_BYTES, pair_offsets, 1);
            out[v] = unzip_even(first, second);
            out[VECTORS + v] = unzip_odd(first, second);
        }
    }
}

/* Matrices of 8 x 8 halves, whose rows are at host + offsets[8 * matrix + row]. Lane 4r + c gets elements 2c
 * and 2c + 1 of row r or, transposed, of column r. All 32 offsets must be valid, and `out` have room for
 * four.
 */
ALWAYS_INLINE void gather_matrices(const uint8_t *host, const uint32_t *offsets, size_t count,
                                   bool transposes, Lanes out[MOST_MATRICES])
{
    for (size_t matrix = 0; matrix < count && !transposes; matrix++) {
        EACH_VECTOR (v)
            ((Words *)&out[matrix])[v] =
                quads_at(host, offsets + matrix * MATRIX_ROWS + v * VECTOR_LANES / QUAD, 1);
    }
    /* Here each quad of a vector works on a matrix of its own. */
    for (size_t matrix = 0; matrix < count && transposes; matrix += VECTOR_LANES / QUAD) {
        Words even[QUAD], odd[QUAD];
#pragma GCC unroll 4
        for (size_t c = 0; c < QUAD; c++) {
            Words first = quads_at(host, offsets + matrix * MATRIX_ROWS + 2 * c, MATRIX_ROWS);
            Words second = quads_at(host, offsets + matrix * MATRIX_ROWS + 2 * c + 1, MATRIX_ROWS);
            even[c] = (first & 0xffff) | second << 16;
            odd[c] = first >> 16 | (second & 0xffff0000);
        }
        transpose_quads(even);
        transpose_quads(odd);
#pragma GCC unroll 4
        for (size_t pair = 0; pair < QUAD; pair++) {
            put_quads(&out[matrix].u[2 * pair * QUAD], sizeof(Lanes), even[pair]);
            put_quads(&out[matrix].u[(2 * pair + 1) * QUAD], sizeof(Lanes), odd[pair]);
        }
    }
}

#endif
