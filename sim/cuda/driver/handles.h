/* The registry of the handles that the driver has given out, so that a stale or wild one is refused. It is a
 * hash table from an address and a kind to the driver's object. Each object embeds its own entries, so adding
 * one cannot fail, and registering tens of thousands of kernels at start-up costs little. */
#ifndef SMSIM_CUDA_DRIVER_HANDLES_H
#define SMSIM_CUDA_DRIVER_HANDLES_H

typedef enum {
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_VARIABLE,
    HANDLE_LINK,
    HANDLE_ARRAY,
    HANDLE_MIPMAPPED_ARRAY,
    HANDLE_POOL,
    HANDLE_PHYSICAL_MEMORY,
} HandleKind;

typedef struct Handle {
    const void *address; /* NULL unless it is in the table */
    HandleKind kind;
    void *object;
    struct Handle *next;
} Handle;

void handle_add(Handle *handle, const void *address, HandleKind kind, void *object);
/* Does nothing to an entry that is not in the table. */
void handle_remove(Handle *handle);
/* The object that was registered last under this address, or NULL. */
void *handle_object(const void *address, HandleKind kind);

/* Several entries can have one address. These go through them, newest first, and give NULL at the end. Unlike
 * the functions above, they need the caller to hold the driver's lock. */
Handle *handle_first(const void *address, HandleKind kind);
Handle *handle_next(const Handle *handle);

#endif
