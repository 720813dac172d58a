/* Uses the observers of ATen/record_function.h, which see every operator on every thread and leave PyTorch's
 * own profiler alone. The names here are those of its C++ functions. */
#include "sim/cuda/driver/pytorch.h"

#include "base/text.h"
#include "sim/cuda/driver/connection.h"
#include "sim/cuda/driver/ranges.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

typedef struct RecordFunction RecordFunction;

/* at::RecordScope, with room for more than it has. */
enum { SCOPE_OPERATOR = 0, SCOPE_BACKWARD = 1, SCOPE_USER = 7, SCOPE_ROOM = 40 };

/* at::RecordFunctionCallback. The flags that follow its scopes are all false. */
typedef struct {
    void (*start)(void);
    void (*end)(const RecordFunction *, void *);
    double probability;
    bool scopes[SCOPE_ROOM];
} Observer;

static struct {
    uint64_t (*add_observer)(Observer);
    const char *(*name_of)(const RecordFunction *);
    void *(*settings)(void);
    void (*allow_cudnn)(void *settings, bool);
    void (*allow_cudnn_attention)(void *settings, bool); /* from PyTorch 2.3 on */
} torch;

/* The outermost open operator of this thread that has a version in cuDNN, or NULL. */
static _Thread_local const RecordFunction *in_place_of_cudnn;

static bool has_cudnn_version(const char *name)
{
    static const char *const operators[] = {"aten::convolution", "aten::convolution_backward",
                                            "aten::batch_norm",  "aten::lstm",
                                            "aten::gru",         "aten::rnn_tanh",
                                            "aten::rnn_relu",    "aten::grid_sampler",
                                            "aten::ctc_loss"};
    for (size_t i = 0; i < sizeof operators / sizeof operators[0]; i++) {
        if (strcmp(name, operators[i]) == 0)
            return true;
    }
    return false;
}

/* Done around every operator, as a script may switch cuDNN on again at any time. */
static void forbid_cudnn(void)
{
    torch.allow_cudnn(torch.settings(), false);
    if (torch.allow_cudnn_attention)
        torch.allow_cudnn_attention(torch.settings(), false);
}

/* Operators that another one calls get no scope, so a launch is named for what the script called. */
__attribute__((used, visibility("hidden"))) void operator_starts(const RecordFunction *call)
{
    const char *name = torch.name_of(call);
    forbid_cudnn();
    if (!in_place_of_cudnn && has_cudnn_version(name))
        in_place_of_cudnn = call;
    bool is_inner = starts_with(name, "aten::") && starts_with(ranges_innermost_scope(), "aten::");
    if (!is_inner && !starts_with(name, "autograd::engine::"))
        ranges_enter_scope(call, name);
}

static void operator_ends(const RecordFunction *call, void *context)
{
    (void)context;
    if (in_place_of_cudnn == call)
        in_place_of_cudnn = NULL;
    ranges_leave_scope(call);
}

/* The start callback returns an empty std::unique_ptr. C++ returns that through a hidden pointer, which C
 * cannot express for so small a type. */
__attribute__((visibility("hidden"))) void start_callback(void);
/* clang-format off */
#if defined(__x86_64__)
__asm__(".pushsection .text\n .p2align 4\n start_callback:\n .cfi_startproc\n endbr64\n"
        "movq $0, (%rdi)\n push %rdi\n .cfi_def_cfa_offset 16\n"
        "mov %rsi, %rdi\n call operator_starts\n"
        "pop %rax\n .cfi_def_cfa_offset 8\n ret\n"
        ".cfi_endproc\n .popsection");
#else
__asm__(".pushsection .text\n .p2align 4\n start_callback:\n .cfi_startproc\n hint 34\n" /* bti c */
        "str xzr, [x8]\n b operator_starts\n"
        ".cfi_endproc\n .popsection");
#endif
/* clang-format on */

static int find_library(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    *(const char **)path = object->dlpi_name;
    return strcmp(basename(object->dlpi_name), "libtorch_cpu.so") == 0;
}

void pytorch_attach(void)
{
    static atomic_bool is_attached;
    const char *path = NULL;
    if (is_attached || !dl_iterate_phdr(find_library, &path) || atomic_exchange(&is_attached, true))
        return;
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    *(void **)&torch.add_observer = dlsym(library, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
    *(void **)&torch.name_of = dlsym(library, "_ZNK2at14RecordFunction4nameEv");
    *(void **)&torch.settings = dlsym(library, "_ZN2at13globalContextEv");
    *(void **)&torch.allow_cudnn = dlsym(library, "_ZN2at7Context19setUserEnabledCuDNNEb");
    *(void **)&torch.allow_cudnn_attention = dlsym(library, "_ZN2at7Context14setSDPUseCuDNNEb");
    if (!torch.settings || !torch.allow_cudnn)
        return;
    forbid_cudnn();
    if (torch.add_observer && torch.name_of)
        torch.add_observer(
            (Observer){start_callback,
                       operator_ends,
                       1,
                       {[SCOPE_OPERATOR] = true, [SCOPE_BACKWARD] = true, [SCOPE_USER] = true}});
}

void pytorch_note_launch(void)
{
    static atomic_bool was_reported;
    if (in_place_of_cudnn && !atomic_exchange(&was_reported, true))
        smsim_report_gap(GAP_NO_CUDNN, "cuDNN");
}
