#include "traces/live/views.h"

#include "isa/exec/external.h"
#include "isa/exec/write_buffer.h"

typedef struct {
    ExecLaunch launch;
    WriteBuffer writes;
    Warnings warnings;
    ExecDevice device;
} View;

struct Views {
    ExecDevice *device;
    bool buffers_writes;
    uint32_t count;
    /* The template for a new view. It is a snapshot, as the front end may be changing the real launch. */
    View blank;
    View *views[];
};

Views *views_new(ExecLaunch *launch, uint32_t count, bool buffers_writes)
{
    Views *views = alloc_zeroed(1, sizeof *views + count * sizeof(View *));
    views->device = launch->device;
    views->buffers_writes = buffers_writes;
    views->count = count;
    views->blank.launch = *launch;
    ExecDevice *device = &views->blank.device;
    *device = *launch->device;
    device->printed = device->failed_assertions = (Text){0};
    device->printf_limit_bytes = UINT64_MAX;
    return views;
}

void views_free(Views *views)
{
    for (uint32_t i = 0; views && i < views->count; i++) {
        if (!views->views[i])
            continue;
        write_buffer_free(&views->views[i]->writes);
        exec_device_free_output(&views->views[i]->device);
        free(views->views[i]);
    }
    free(views);
}

ExecLaunch *views_launch(Views *views, uint32_t number)
{
    View **view = &views->views[number];
    if (*view)
        return &(*view)->launch;
    View *made = *view = memcpy(alloc_aligned(1, sizeof(View)), &views->blank, sizeof(View));
    made->launch.device = &made->device;
    made->launch.writes = views->buffers_writes ? &made->writes : NULL;
    made->device.warnings = made->device.warnings ? &made->warnings : NULL;
    return &made->launch;
}

static void move_text(Text *from, Text *to)
{
    if (!from->length)
        return;
    to->data = alloc_reserve(to->data, &to->capacity, to->length + from->length + 1, 1);
    memcpy(to->data + to->length, from->data, from->length + 1);
    to->length += from->length;
    from->length = 0;
}

static void commit_view(View *view, ExecDevice *device)
{
    write_buffer_commit(&view->writes);
    if (view->device.printed.length) {
        device->has_printed = true;
        move_text(&view->device.printed, &device->printed);
        if (device->printed.length / 2 > device->printf_limit_bytes)
            external_trim_output(device);
    }
    for (size_t i = 0; i < view->warnings.count; i++)
        warnings_add(device->warnings, place_of(NULL), "%s", view->warnings.messages[i]);
    warnings_free(&view->warnings);
    if (view->device.fault.status == SMSIM_OK || device->fault.status != SMSIM_OK)
        return;
    device->fault = view->device.fault;
    device->fault_is_assertion = view->device.fault_is_assertion;
    move_text(&view->device.failed_assertions, &device->failed_assertions);
}

/* Each view has counted on from the same number. */
static void add_up_products(Views *views)
{
    ExecDevice *device = views->device;
    uint64_t before = views->blank.device.products_computed;
    for (uint32_t i = 0; i < views->count; i++)
        device->products_computed += views->views[i] ? views->views[i]->device.products_computed - before : 0;
    views->blank.device.products_computed = device->products_computed;
    for (uint32_t i = 0; i < views->count; i++) {
        if (views->views[i])
            views->views[i]->device.products_computed = device->products_computed;
    }
}

void views_commit(Views *views)
{
    for (uint32_t i = 0; i < views->count; i++) {
        if (views->views[i])
            commit_view(views->views[i], views->device);
    }
    if (views->device->may_skip_products)
        add_up_products(views);
}

static void refresh_view(View *view, const ExecDevice *device)
{
    view->device.memory = device->memory;
    if (view->device.fault.status == SMSIM_OK)
        view->device.fault.status = device->fault.status;
}

void views_refresh(Views *views)
{
    const ExecDevice *device = views->device, *seen = &views->blank.device;
    if (seen->fault.status == device->fault.status &&
        seen->memory.allocations == device->memory.allocations && seen->memory.count == device->memory.count)
        return;
    refresh_view(&views->blank, device);
    for (uint32_t i = 0; i < views->count; i++) {
        if (views->views[i])
            refresh_view(views->views[i], device);
    }
}
