#include "isa/cubin/nvcc.h"

#include "base/numeric.h"
#include "base/text.h"
#include "isa/sass/opcodes.h"

#include <stdlib.h>

char *nvcc_target(uint32_t sm_version)
{
    /* For an older GPU, the loader assembles the PTX. */
    const char *code = sm_version < SASS_MAXWELL ? "compute" : "sm";
    sm_version = max_u32(sm_version, SASS_MAXWELL);
    const char *features = sass_specific_suffix(sm_version);
    return text_format("-gencode=arch=compute_%u%s,code=%s_%u%s", sm_version, features, code, sm_version,
                       features);
}

bool nvcc_check_folder(const char *folder, SmsimError *error)
{
    const char *named = getenv("TMPDIR");
    return (!strpbrk(folder, READ_BY_A_SHELL) && !(named && strpbrk(named, READ_BY_A_SHELL))) ||
           bad_input(error, place_of("TMPDIR"), "Set TMPDIR to another folder.",
                     "its path has a $, `, \\, \" or a line break, which nvcc would hand to a shell");
}
