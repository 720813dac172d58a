#include "isa/exec/external.h"

#include "isa/exec/decoder.h"
#include "isa/exec/device_runtime.h"
#include "isa/exec/memory_log.h"

enum { LONGEST_STRING = 1 << 20, WIDEST_FIELD = 4096 };

static char *read_string(const Call *call, uint64_t address)
{
    if (!address)
        return copy_string("(null)");
    Bytes text = {0};
    do
        bytes_add(
            &text,
            &(uint8_t){(uint8_t)(text.size < LONGEST_STRING ? read_value(call, address + text.size, 1) : 0)},
            1);
    while (text.data[text.size - 1]);
    return (char *)text.data;
}

static uint64_t next_value(Call *call, uint32_t bytes)
{
    call->next_value = (call->next_value + bytes - 1) / bytes * bytes + bytes;
    call->values_used++;
    return read_value(call, call->next_value - bytes, bytes);
}

/* Copies a width or a precision into the host's format. */
static const char *copy_field(Call *call, const char *text, Text *format)
{
    char *end = (char *)text + 1;
    if (*text != '*' && !is_digit(*text))
        return text;
    long number = *text == '*' ? (int32_t)next_value(call, 4) : strtol(text, &end, 10);
    text_append(format, "%ld", labs(number) > WIDEST_FIELD ? WIDEST_FIELD : number);
    return end;
}

/* `text` follows a '%'. Returns the text after the conversion. */
static const char *print_conversion(Call *call, const char *text, Text *out)
{
    const char *start = text;
    Text format = {0};
    size_t flags = strspn(text, "-+ #0");
    text_append(&format, "%%%.*s", (int)flags, text);
    text = copy_field(call, text + flags, &format);
    if (*text == '.') {
        text_append(&format, ".");
        text = copy_field(call, text + 1, &format);
    }
    size_t size = strspn(text, "hlzjt");
    bool wide = size && *text != 'h';
    char conversion = text[size];
    if (conversion && strchr("diouxXc", conversion)) {
        text_append(&format, "%.*s%c",
                    conversion == 'c' ? 0
                    : wide            ? 2
                                      : (int)min_u64(size, 2),
                    wide ? "ll" : "hh", conversion);
        if (wide && conversion != 'c')
            text_append(out, format.data, next_value(call, 8));
        else
            text_append(out, format.data, (uint32_t)next_value(call, 4));
    } else if (conversion && strchr("fFeEgGaA", conversion)) {
        text_append(&format, "%c", conversion);
        text_append(out, format.data, double_of_bits(next_value(call, 8)));
    } else if (conversion == 's' || conversion == 'p') {
        uint64_t address = next_value(call, 8);
        char *string = conversion == 's' ? read_string(call, address)
                       : address         ? text_format("%#llx", (unsigned long long)address)
                                         : copy_string("(nil)");
        text_append(&format, "s");
        text_append(out, format.data, string);
        free(string);
    } else {
        text_append(out, "%%%.*s", conversion == '%' ? 0 : (int)(text + size - start) + (conversion != 0),
                    start);
    }
    free(format.data);
    return text + size + (conversion != 0);
}

void external_trim_output(ExecDevice *device)
{
    Text *printed = &device->printed;
    if (printed->length <= device->printf_limit_bytes)
        return;
    const char *end = printed->data + printed->length, *first = end - device->printf_limit_bytes;
    const char *line_end = memchr(first - 1, '\n', device->printf_limit_bytes);
    first = line_end ? line_end + 1 : first;
    printed->length = (size_t)(end - first);
    memmove(printed->data, first, printed->length + 1);
    if (device->printf_limit_bytes)
        warnings_add(device->warnings, place_of("printf"),
                     "kernels printed more than their buffer's %s bytes, so the oldest output is lost, as on "
                     "hardware; cudaLimitPrintfFifoSize sets its size",
                     grouped(device->printf_limit_bytes).text);
}

static void call_vprintf(Call *call)
{
    ExecDevice *device = call->warp->launch->device;
    Text *out = &device->printed;
    device->has_printed = true;
    char *format = read_string(call, pointer_argument(call, 0));
    call->next_value = pointer_argument(call, 2);
    for (const char *text = format; *text;) {
        size_t plain = strcspn(text, "%");
        text_append(out, "%.*s", (int)plain, text);
        text = text[plain] ? print_conversion(call, text + plain + 1, out) : text + plain;
    }
    free(format);
    if (out->length / 2 > device->printf_limit_bytes)
        external_trim_output(device);
    give_back(call, call->values_used);
}

static void call_assertfail(Call *call)
{
    ExecDevice *device = call->warp->launch->device;
    char *condition = read_string(call, pointer_argument(call, 0));
    char *file = read_string(call, pointer_argument(call, 2));
    char *function = read_string(call, pointer_argument(call, 6));
    const uint32_t *block = call->warp->block->id;
    uint32_t thread[3];
    exec_thread_id(call->warp, call->lane, thread);
    text_append(&device->failed_assertions,
                "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                word_argument(call, 4), function, block[0], block[1], block[2], thread[0], thread[1],
                thread[2], condition);
    device->fault_is_assertion |= device->fault.status == SMSIM_OK;
    exec_fault(call->warp, call->in, call->lane, "Correct the kernel or its input.",
               "the assertion `%.500s` failed", condition);
    free(condition);
    free(file);
    free(function);
}

static void call_malloc(Call *call)
{
    ExecDevice *device = call->warp->launch->device;
    uint64_t bytes = pointer_argument(call, 0);
    device->has_used_heap = true;
    bool fits = bytes && bytes <= device->heap_limit_bytes - min_u64(device->heap_limit_bytes,
                                                                     device->memory.used_bytes[MEMORY_HEAP]);
    give_back(call, fits ? device_memory_allocate(&device->memory, bytes, MEMORY_HEAP) : 0);
}

static void call_free(Call *call)
{
    DeviceMemory *memory = &call->warp->launch->device->memory;
    uint64_t address = pointer_argument(call, 0);
    const Allocation *allocation = device_memory_below(memory, address);
    if (allocation && allocation->address == address && allocation->kind == MEMORY_HEAP)
        device_memory_release(memory, allocation);
    else if (address)
        exec_fault(call->warp, call->in, call->lane, "Free each result of the device's malloc once.",
                   "free of %#llx, which malloc did not give", (unsigned long long)address);
}

/* A handle is the address of the word that the conditional node reads. */
static void call_set_conditional(Call *call)
{
    write_value(call, pointer_argument(call, 0), sizeof(uint32_t), word_argument(call, 2));
}

bool external_call(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint64_t address)
{
    static const ExternalFunction functions[] = {call_vprintf, call_assertfail, call_malloc, call_free,
                                                 call_set_conditional};
    const Cubin *cubin = &warp->launch->program->module->cubin;
    if (address - EXTERNAL_START >= cubin->symbol_count)
        return false;
    const char *name = cubin->symbols[address - EXTERNAL_START].name;
    MemoryLog *log = warp->block->log;
    if (log) {
        log->is_spoiled |= !log->is_dry || strcmp(name, "vprintf") != 0;
        return true;
    }
    warp->launch->device->external_calls++;
    int which = position_among(name, "vprintf|__assertfail|malloc|free|cudaGraphSetConditional");
    ExternalFunction function = which < 0 ? device_runtime_find(name) : functions[which];
    /* If pacing.c found that this kernel calls only printf and assert, its SMs may be on several threads. Any
     * other target is then a stray jump. */
    if (function != call_vprintf && function != call_assertfail && !warp->launch->program->changes_device)
        function = NULL;
    if (!function)
        exec_fault(warp, in, lowest_bit(lanes),
                   "Device code can call printf, assert, malloc, free, cudaGraphSetConditional and the "
                   "device runtime, but cannot launch or update graphs.",
                   "the driver's function %s is not implemented", name);
    for (uint64_t left = function ? lanes : 0; left;)
        function(&(Call){.warp = warp, .in = in, .lane = take_lowest_bit(&left)});
    return true;
}
