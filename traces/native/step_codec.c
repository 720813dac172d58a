#include "traces/native/step_codec.h"

#include "base/vectorised.h"

enum { JUMPS = 1, NEW_LANES = 2, FORM_SHIFT = 2, SPACE_SHIFT = 4, IS_POLL = 0x40, IS_RUN = 0x80 };
enum { NO_ADDRESSES, STRIDED, SHAPED, LISTED };
/* Addresses are listed only with a space, so that form is free without one. */
enum { TRANSFER = LISTED << FORM_SHIFT, FORM_AND_SPACE = 0x3c };

void shape_table_write(Bytes *out, const ShapeTable *table)
{
    bytes_add_number(out, table->count);
    for (const Shape *shape = table->shapes; shape < table->shapes + table->count; shape++) {
        for (int i = 1; i < WARP_LANES; i++)
            bytes_add_number(out, fold_sign(shape->offsets[i] - shape->offsets[i - 1]));
    }
}

void shape_table_read(ByteCursor *in, ShapeTable *table)
{
    *table = (ShapeTable){.count = take_at_most(in, MAX_SHAPES)};
    table->shapes = alloc_zeroed(table->count, sizeof(Shape));
    for (Shape *shape = table->shapes; shape < table->shapes + table->count; shape++) {
        for (int i = 1; i < WARP_LANES; i++)
            shape->offsets[i] = shape->offsets[i - 1] + take_signed(in);
    }
}

void shape_table_free(ShapeTable *table)
{
    free(table->shapes);
    map_free(&table->by_hash);
}

VECTORISED static bool whole_warp_has_shape(const Shape *shape, const uint64_t *addresses)
{
    uint64_t differences = 0;
    for (size_t i = 0; i < WARP_LANES; i++)
        differences |= (addresses[i] - addresses[0]) ^ shape->offsets[i];
    return !differences;
}

static bool has_shape(const Shape *shape, const uint64_t *addresses, size_t count)
{
    if (count == WARP_LANES)
        return whole_warp_has_shape(shape, addresses);
    uint64_t differences = 0;
    for (size_t i = 0; i < count; i++)
        differences |= (addresses[i] - addresses[0]) ^ shape->offsets[i];
    return !differences;
}

/* Returns its number plus one, or 0 if there is no room for it. */
static uint32_t find_shape(ShapeTable *table, uint32_t index, const uint64_t *addresses, size_t count)
{
    uint16_t *latest = &table->latest[index % COUNT_OF(table->latest)];
    if (*latest && has_shape(&table->shapes[*latest - 1], addresses, count))
        return *latest;
    Shape shape = {0};
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        shape.offsets[i] = addresses[i] - addresses[0];
        hash = (hash + shape.offsets[i]) * 0x9e3779b97f4a7c15ULL + 1;
    }
    uint32_t number = map_get(&table->by_hash, hash);
    if (!number && table->count < MAX_SHAPES) {
        table->shapes = alloc_reserve(table->shapes, &table->capacity, table->count + 1, sizeof shape);
        table->shapes[table->count++] = shape;
        number = *map_slot(&table->by_hash, hash) = (uint32_t)table->count;
    }
    if (!number || !has_shape(&table->shapes[number - 1], addresses, count))
        return 0;
    return *latest = (uint16_t)number;
}

static uint64_t expected_address(const StepCoder *coder, uint32_t index, MemorySpace space)
{
    if (space != SPACE_GLOBAL)
        return coder->other;
    uint32_t place = coder->places[index % PREDICTOR_ENTRIES];
    return place && coder->predictions[place - 1].owner == index ? coder->predictions[place - 1].address
                                                                 : coder->global;
}

static void note_address(StepCoder *coder, uint32_t index, MemorySpace space, uint64_t address)
{
    if (space != SPACE_GLOBAL) {
        coder->other = address;
        return;
    }
    uint8_t *place = &coder->places[index % PREDICTOR_ENTRIES];
    if (!*place)
        *place = ++coder->prediction_count;
    coder->predictions[*place - 1] = (Prediction){address, index};
    coder->global = address;
}

uint8_t *step_end_run(StepCoder *coder, uint8_t *out)
{
    if (coder->run)
        *out++ = (uint8_t)(IS_RUN | (coder->run - 1));
    coder->run = 0;
    return out;
}

static inline uint8_t *put_first_address(StepCoder *coder, uint32_t index, MemorySpace space,
                                         uint64_t address, uint8_t *out)
{
    if (space == SPACE_GLOBAL && !coder->has_anchor) {
        coder->has_anchor = true;
        coder->anchor = coder->global = address;
    }
    out = put_number(out, fold_sign(address - expected_address(coder, index, space)));
    note_address(coder, index, space, address);
    return out;
}

static uint8_t *encode_addresses(StepCoder *coder, ShapeTable *shapes, uint32_t index, WarpStep step,
                                 uint8_t *tag, uint8_t *out)
{
    const uint64_t *addresses = step.addresses;
    out = put_first_address(coder, index, step.space, addresses[0], out);

    *tag |= (uint8_t)(step.space << SPACE_SHIFT);
    if (step.form == ADDRESSES_STRIDED) {
        *tag |= STRIDED << FORM_SHIFT;
        return put_number(out, fold_sign(addresses[1]));
    }
    size_t count = step.lanes == UINT32_MAX ? WARP_LANES : bit_count(step.lanes);
    uint32_t shape = find_shape(shapes, index, addresses, count);
    *tag |= (uint8_t)((shape ? SHAPED : LISTED) << FORM_SHIFT);
    if (shape)
        return put_number(out, shape - 1);
    for (size_t i = 1; i < count; i++)
        out = put_number(out, fold_sign(addresses[i] - addresses[i - 1]));
    return out;
}

uint8_t *step_encode(StepCoder *coder, ShapeTable *shapes, const uint64_t *words, const PollMark *mark,
                     uint8_t *out)
{
    WarpStep step = step_view(words);
    uint32_t index = step_index(words[0]);
    out = step_end_run(coder, out);
    uint8_t *tag = out++;
    *tag = mark ? IS_POLL : 0;
    if (index != coder->next_index) {
        *tag |= JUMPS;
        out = put_number(out, fold_sign((uint64_t)index - coder->next_index));
    }
    coder->next_index = index + 1;
    if (~step.lanes != coder->inverted_lanes) {
        *tag |= NEW_LANES;
        out = put_number(out, coder->inverted_lanes = ~step.lanes);
    }
    if (step.form == ADDRESSES_TRANSFER) {
        *tag |= TRANSFER;
        out = put_first_address(coder, index, SPACE_GLOBAL, step.addresses[0], out);
        for (size_t i = 1; i < BULK_TRANSFER_WORDS; i++)
            out = put_number(out, step.addresses[i]);
    } else if (step.form != ADDRESSES_NONE && step.lanes) {
        out = encode_addresses(coder, shapes, index, step, tag, out);
    }
    if (mark)
        *out++ = mark->continues;
    for (uint32_t i = 0; mark && i < bit_count(step.lanes); i++)
        out = put_number(out, mark->counts[i]);
    return out;
}

/* As take_signed. The differences between scattered addresses vary in length, which the host cannot predict,
 * so this finds the last byte and packs the groups of seven bits without a branch. */
static inline uint64_t take_difference(ByteCursor *in)
{
    const uint32_t continues = 0x80808080;
    uint32_t word = continues;
    if (!RARELY(in->end - in->next < (ptrdiff_t)sizeof word))
        memcpy(&word, in->next, sizeof word);
    uint32_t ends = ~word & continues;
    if (RARELY(!ends))
        return take_signed(in);
    in->next += lowest_bit(ends) / 8 + 1;
    word &= (ends ^ (ends - 1)) & ~continues;
    word -= (word & 0x7f007f00) >> 1;
    word = (word & 0xffff) | word >> 16 << 14;
    return word >> 1 ^ (0 - (uint64_t)(word & 1));
}

static void apply_shape(const uint64_t *restrict offsets, uint64_t first, uint64_t *restrict addresses)
{
    for (size_t i = 0; i < WARP_LANES; i++)
        addresses[i] = first + offsets[i];
}

static void decode_addresses(StepCoder *coder, const ShapeTable *shapes, ByteCursor *in, uint32_t tag,
                             uint64_t *step)
{
    uint32_t index = coder->next_index - 1, lanes = ~coder->inverted_lanes, form = tag >> FORM_SHIFT & 3;
    bool is_transfer = (tag & FORM_AND_SPACE) == TRANSFER;
    MemorySpace space = is_transfer ? SPACE_GLOBAL : (MemorySpace)(tag >> SPACE_SHIFT & 3);
    uint64_t *addresses = step + 1;
    uint64_t first = addresses[0] = expected_address(coder, index, space) + take_signed(in);
    note_address(coder, index, space, first);
    step[0] = step_header(index, lanes, form == STRIDED ? ADDRESSES_STRIDED : ADDRESSES_LISTED, space);
    if (is_transfer) {
        step[0] = step_header(index, lanes, ADDRESSES_TRANSFER, SPACE_GENERIC);
        for (size_t i = 1; i < BULK_TRANSFER_WORDS; i++)
            addresses[i] = take_number(in);
    } else if (form == STRIDED) {
        addresses[1] = take_signed(in);
    } else if (form == LISTED) {
        /* On a copy, which the stores cannot alias. */
        ByteCursor bytes = *in;
        for (uint32_t i = 1, count = bit_count(lanes); i < count; i++)
            addresses[i] = first += take_difference(&bytes);
        *in = bytes;
    } else {
        uint64_t shape = take_number(in);
        in->failed |= shape >= shapes->count;
        if (!in->failed)
            apply_shape(shapes->shapes[shape].offsets, first, addresses);
    }
}

bool step_decode(StepCoder *coder, const ShapeTable *shapes, ByteCursor *in, uint64_t *step, PollMark *mark)
{
    uint32_t tag = 0;
    if (coder->run) {
        coder->run--;
    } else if (*in->next & IS_RUN) {
        coder->run = *in->next++ & (IS_RUN - 1U);
    } else {
        tag = *in->next++;
        coder->next_index += tag & JUMPS ? (uint32_t)take_signed(in) : 0;
        coder->inverted_lanes = tag & NEW_LANES ? take_at_most(in, UINT32_MAX) : coder->inverted_lanes;
    }
    step[0] = step_header(coder->next_index++, ~coder->inverted_lanes, ADDRESSES_NONE, SPACE_GENERIC);
    if (tag >> FORM_SHIFT & 3)
        decode_addresses(coder, shapes, in, tag, step);
    if (tag & IS_POLL)
        mark->continues = take_at_most(in, 1);
    for (uint32_t i = 0; tag & IS_POLL && i < bit_count(~coder->inverted_lanes); i++)
        mark->counts[i] = take_at_most(in, UINT32_MAX);
    return tag & IS_POLL;
}
