/* Just-in-time compilation, as the driver does it: ptxas assembles PTX, and nvlink links objects. */
#ifndef SMSIM_CUBIN_JIT_H
#define SMSIM_CUBIN_JIT_H

#include "base/text.h"
#include "isa/cubin/image.h"
#include "isa/cubin/jit_options.h"

typedef enum {
    CODE_IS_SOUND, /* the machine is at fault: a tool is missing, or the disk is full */
    CODE_IS_DAMAGED,
    CODE_IS_FOR_OTHER_GPUS,
    CODE_PTX_IS_WRONG,
    CODE_PTX_IS_TOO_NEW,
    CODE_PTX_IS_DISABLED,
    CODE_DOES_NOT_LINK,
} CodeProblem;

/* One compilation or link. The caller fills in the first four fields, and frees log.data. */
typedef struct {
    ImageRules rules;
    JitOptions options;
    const char *name; /* for errors */
    SmsimError *error;
    CodeProblem problem;
    Text log; /* what the tools said */
} Jit;

/* Records an error for which the program's code is to blame, and evaluates to false. */
#define bad_code(jit, kind, ...)                                                                             \
    ((jit)->problem = (kind), bad_input((jit)->error, place_of((jit)->name), __VA_ARGS__))

typedef struct {
    LinkKind kind;
    Bytes content;
} LinkInput;

/* The caller frees cubin->data whatever these return. Their results are cached. */
bool jit_assemble(Jit *jit, Bytes ptx, bool is_relocatable, Bytes *cubin);
bool jit_link(Jit *jit, const LinkInput *inputs, size_t count, Bytes *cubin);

#endif
