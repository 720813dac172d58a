#include "isa/exec/texture_handles.h"

#include "isa/exec/memory_log.h"

static bool read_device(const DeviceMemory *memory, uint64_t address, void *out, size_t bytes)
{
    if (!device_memory_find(memory, address, bytes))
        return false;
    memcpy(out, device_memory_at(memory, address), bytes);
    return true;
}

static bool read_object(const DeviceMemory *memory, uint32_t handle, HandleKind kind, Texture *texture)
{
    TextureObject *object = &texture->object;
    TextureDetail *detail = &texture->detail;
    uint64_t address = DEVICE_MEMORY_START + (uint64_t)(handle - 1) * TEXTURE_HANDLE_UNIT;
    texture->memory = memory;
    if (!handle || !read_device(memory, address, object, sizeof *object) ||
        !is_texture_or_surface(object->magic) ||
        kind == (object->magic == SURFACE_MAGIC ? HANDLE_OF_TEXTURE : HANDLE_OF_SURFACE) ||
        object->channels - 1 >= 4 || object->channel_bytes - 1 >= 4)
        return false;
    if (object->magic == DETAILED_TEXTURE_MAGIC)
        return read_device(memory, address + sizeof *object, detail, sizeof *detail) &&
               detail->level_count - 1 < TEXTURE_MAX_LEVELS;
    memset(detail, 0, offsetof(TextureDetail, levels));
    detail->level_count = 1;
    detail->levels[0] = (TextureLevel){object->address,
                                       object->pitch,
                                       object->layer_bytes,
                                       {object->sizes[0], object->sizes[1], object->sizes[2]}};
    return true;
}

static double bytes_of(const Texture *texture, const TextureLevel *level)
{
    return (level->sizes[2] - 1.0) * (double)level->layer_bytes +
           (level->sizes[1] - 1.0) * (double)level->pitch + (double)level->sizes[0] * texel_bytes(texture);
}

/* The first level that does not lie in one allocation, or NULL. */
static const TextureLevel *level_outside_memory(const Texture *texture)
{
    const TextureDetail *detail = &texture->detail;
    for (const TextureLevel *level = detail->levels; level < detail->levels + detail->level_count; level++) {
        double bytes = bytes_of(texture, level);
        if (!level->sizes[0] || !level->sizes[1] || !level->sizes[2] ||
            bytes > (double)texture->memory->span_bytes ||
            !device_memory_find(texture->memory, level->address, (uint64_t)bytes))
            return level;
    }
    return NULL;
}

bool texture_look_up(const DeviceMemory *memory, uint32_t handle, HandleKind kind, Texture *texture)
{
    return read_object(memory, handle, kind, texture) && !level_outside_memory(texture);
}

/* Texels are not logged one by one. Any use of a surface counts as a write. */
static void note_use(const ExecWarp *warp, const Texture *texture)
{
    ExecBlock *block = warp->block;
    bool is_surface = texture->object.magic == SURFACE_MAGIC;
    for (uint32_t i = 0; i < texture->detail.level_count && (is_surface || block->log); i++) {
        const Allocation *found = device_memory_below(texture->memory, texture->detail.levels[i].address);
        *(is_surface ? &block->written : &block->log->unlogged_loads) |=
            device_memory_bit(texture->memory, found);
    }
}

bool texture_find(ExecWarp *warp, const ExecInstr *in, uint32_t lane, uint32_t handle, HandleKind kind,
                  Texture *texture)
{
    const char *name = kind == HANDLE_OF_SURFACE ? "surface" : "texture";
    if (!read_object(&warp->launch->device->memory, handle, kind, texture)) {
        exec_fault(warp, in, lane,
                   kind == HANDLE_OF_SURFACE
                       ? "Pass what cudaCreateSurfaceObject gave, and destroy it only after the kernel."
                       : "Pass what cudaCreateTextureObject gave, and destroy it only after the kernel.",
                   "%#x is not a %s object", handle, name);
        return false;
    }
    const TextureLevel *outside = level_outside_memory(texture);
    if (outside)
        exec_fault(warp, in, lane,
                   "Check the sizes in its cudaResourceDesc, and free its memory only after the kernel.",
                   "the %s's %.0f bytes at %#llx are not in one allocation", name, bytes_of(texture, outside),
                   (unsigned long long)outside->address);
    if (!outside)
        note_use(warp, texture);
    return !outside;
}

bool next_is_register(const Decoder *d)
{
    return next_operand(d)[0] == 'R' && (is_digit(next_operand(d)[1]) || next_operand(d)[1] == 'Z');
}

void take_bound_handle(Decoder *d, bool is_in_registers)
{
    uint32_t numbers[2] = {0}, count = 0;
    bool is_uniform = next_operand(d)[0] == 'U';
    if (is_uniform)
        take_source(d, AS_BITS);
    while (starts_with(next_operand(d), "0x") && count < COUNT_OF(numbers))
        numbers[count++] = take_immediate(d);
    if (!is_uniform && !is_in_registers)
        imply_constant(d, count == 2 ? numbers[0] : 0, 4 * numbers[count == 2]);
}
