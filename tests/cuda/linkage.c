/* However a program is linked to NVIDIA's libraries, it gets the stand-ins. Where only the loader is at
 * issue, small C programs play the parts. */
#include "tests/support/cuda.h"

#include <unistd.h>

#define WORK TEST_PROGRAM("loader/work.cu")

/* Builds in the scratch folder, which is also the present one. */
static char *cc(const char *output, const char *source, const char *flags)
{
    write_file("source.c", formatted("#include <dlfcn.h>\n#include <stdio.h>\n%s\n", source));
    cr_assert_eq(chdir(scratch_path("")), 0);
    setenv("STAND_INS", RUNTIME_FOLDER, 1);
    const char *command =
        formatted("mkdir -p \"$(dirname \"$0\")\" && cc -w -std=gnu99 "
                  "-Wno-error=implicit-function-declaration -Wno-error=implicit-int -o \"$0\" source.c %s",
                  flags);
    exits_with(0, COMMAND("sh", "-c", command, output));
    return scratch_path(output);
}

#define WITH_DRIVER " \"$STAND_INS/libcuda.so.1\""

/* As NVIDIA builds them: the symbols' version is the library's name. */
static char *fake_library(const char *file, const char *soname, const char *version, const char *source)
{
    write_file("versions", formatted("%s { global: *; };", version));
    return cc(file, source, formatted("-shared -fPIC -Wl,-soname,%s,--version-script=versions", soname));
}

static char *opener(void)
{
    return cc("opener",
              "int main(int count, char **words) { void *library = dlopen(words[1], RTLD_NOW);"
              "  int (*work)() = library ? dlsym(library, words[2]) : NULL; int value = -1;"
              "  cuInit(0); if (!work) return 9;"
              "  if (count == 3) return work(); work(&value); printf(\"%d\", value / 1000); }",
              "-Wl,-rpath,'$ORIGIN/real'" WITH_DRIVER);
}

static void assert_works(const char *gpu, const char *program)
{
    assert_passes(program, gpu);
    assert_equal(json_array_size(json_object_get(RESULT_OF("--gpu", gpu, "--", program), "kernels")), 3);
}

static char *stripped(const char *file)
{
    exits_with(0, COMMAND("strip", "-o", scratch_path("stripped"), file));
    return scratch_path("stripped");
}

/* sm_70 needs CUDA 12. For the others, CUDA 13 is used where it comes first. */
Test(linkage, a_static_runtime_of_cuda_12_is_redirected_and_a_stripped_one_is_refused)
{
    char *program = build_with(WORK, "v100", "-cudart=static");
    assert_works("v100", program);
    assert_contains(exits_with(2, SMSIM("run", "--", stripped(program))).err, "-cudart shared");
    Finished in_script =
        exits_with(2, SMSIM("run", "--", "sh", "-c", "\"$0\"; true", scratch_path("stripped")));
    assert_contains(in_script.err, "stripped: CUDA's runtime is linked into it statically");
    cr_assert_str_empty(in_script.out);
}

Test(linkage, so_is_one_in_a_library_before_its_constructors_run)
{
    char *library = build_with(WORK, "t4", "-cudart=static -shared -Xcompiler=-fPIC");
    setenv("WORK", library, 1);
    assert_works("t4", cc("linked", "int main(void) { return work(); }", "\"$WORK\""));
    cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu", "t4", "--", opener(), library, "work")).out,
                     "passed\n");
    assert_contains(exits_with(2, SMSIM("run", "--", opener(), stripped(library), "work")).err,
                    "symbols are stripped");
}

Test(linkage, a_redirected_call_keeps_its_arguments_and_the_programs_own_functions_stay)
{
    write_file("folder/empty", "");
    exits_with(0, COMMAND((TEST_PROGRAM("loader/check-detours")), (RUNTIME_FOLDER "/libsmsim_auditor.so"),
                          scratch_path("folder"), "cc"));
}

#define FAKE_RUNTIME "int cudaRuntimeGetVersion(int *version) { *version = 99000; return 0; }"
#define PRINTS_RELEASE                                                                                       \
    "int main(void) { int version; cuInit(0); cudaRuntimeGetVersion(&version); printf(\"%d\", version / "    \
    "1000); }"

Test(linkage, a_shared_runtime_is_replaced_wherever_it_is_found)
{
    char *real = fake_library("real/libcudart.so.13.0.1", "libcudart.so.13", "libcudart.so.13", FAKE_RUNTIME);
    cr_assert_eq(symlink(real, "real/libcudart.so.13") | symlink(real, "real/libcudart.so"), 0);
    char *program = cc("rpath", PRINTS_RELEASE,
                       "-Lreal -lcudart -Wl,--disable-new-dtags,-rpath,\"$PWD/real\"" WITH_DRIVER);
    cr_assert_str_eq(exits_with(0, SMSIM("run", "--", program)).out, "13");
    cr_assert_str_eq(
        exits_with(0, SMSIM("run", "--", "env", "LD_LIBRARY_PATH=real", "LD_PRELOAD=", program)).out, "13");
    const char *const names[] = {real, "real/libcudart.so", "libcudart.so"};
    program = opener();
    unsetenv("LD_LIBRARY_PATH");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_assert_str_eq(
            exits_with(0, SMSIM("run", "--", program, names[i], "cudaRuntimeGetVersion", "")).out, "13");
}

/* Python's wheels rename the libraries that they carry. */
Test(linkage, a_renamed_runtime_is_replaced_beside_the_usual_one)
{
    fake_library("real/libcudart.so.12", "libcudart.so.12", "libcudart.so.12", FAKE_RUNTIME);
    fake_library("real/libcudart-0123abcd.so.12", "libcudart-0123abcd.so.12", "libcudart.so.12",
                 FAKE_RUNTIME);
    cc("libwheel.so",
       "int release(void) { int version; cudaRuntimeGetVersion(&version); return version / 1000; }",
       "-shared -fPIC real/libcudart-0123abcd.so.12 -Wl,-rpath,\"$PWD/real\"");
    char *program =
        cc("both",
           "int main(void) { int version; cuInit(0); cudaRuntimeGetVersion(&version); return release(); }",
           "real/libcudart.so.12 ./libwheel.so" WITH_DRIVER);
    exits_with(12, SMSIM("run", "--", program));
}

Test(linkage, cuda_11_gets_a_message)
{
    char *real =
        fake_library("real/libcudart.so.11.0", "libcudart.so.11.0", "libcudart.so.11.0", FAKE_RUNTIME);
    char *program = cc("old", PRINTS_RELEASE, "real/libcudart.so.11.0 -Wl,-rpath,\"$PWD/real\"" WITH_DRIVER);
    const Finished runs[] = {SMSIM("run", "--", program), SMSIM("run", "--", "env", program),
                             SMSIM("run", "--", opener(), real, "cudaRuntimeGetVersion", "")};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_contains(exits_with(2, runs[i]).err, "it needs libcudart.so.11");
        assert_contains(runs[i].err, "Build it with CUDA 12 or 13");
    }
}

Test(linkage, a_closed_library_stops_the_program_only_at_a_call_even_if_it_is_not_installed)
{
    fake_library("libcufft.so.11", "libcufft.so.11", "libcufft.so.11",
                 "int cufftPlan1d(void) { return 0; } int cufftExecC2C(void) { return 0; }");
    cc("libnccl.so.2", "int ncclAllReduce(void) { return 0; }", "-shared -fPIC -Wl,-soname,libnccl.so.2");
    cc("libown.so", "int ncclOwnHelper(void) { return 5; } int transform(void) { return cufftExecC2C(); }",
       "-shared -fPIC libcufft.so.11");
    char *program = cc("closed",
                       "int main(int count, char **words) { cuInit(0); printf(\"started\");"
                       "  switch (count) { case 2: return cufftPlan1d(); case 3: return transform(); case 4: "
                       "return ncclAllReduce(); }"
                       "  return ncclOwnHelper(); }",
                       "-Wl,-z,now libcufft.so.11 libnccl.so.2 ./libown.so" WITH_DRIVER);
    cr_assert_eq(unlink("libcufft.so.11") | unlink("libnccl.so.2"), 0);
    Finished quiet = exits_with(5, SMSIM("run", "--", program));
    cr_assert(starts_with(quiet.err, "GPU"), "%s", quiet.err);
    Finished stopped = exits_with(1, SMSIM("run", "--", program, "1"));
    cr_assert_str_eq(stopped.out, "started");
    assert_contains(stopped.err, "it calls cufftPlan1d");
    assert_contains(stopped.err, "--stop-after");
    assert_contains(exits_with(1, SMSIM("run", "--", program, "1", "2")).err, "it calls cufftExecC2C");
    assert_contains(exits_with(1, SMSIM("run", "--", program, "1", "2", "3")).err, "it calls ncclAllReduce");
}

Test(linkage, a_closed_library_can_be_opened_if_it_is_installed)
{
    char *real = fake_library("real/libcudnn.so.77", "libcudnn.so.77", "libcudnn.so.77",
                              "int cudnnCreate(void) { return 0; }");
    char *program = opener();
    assert_contains(exits_with(1, SMSIM("run", "--", program, "libcudnn.so.77", "cudnnCreate")).err,
                    "it calls cudnnCreate");
    assert_contains(exits_with(1, SMSIM("run", "--", program, real, "cudnnCreate")).err,
                    "it calls cudnnCreate");
    exits_with(9, SMSIM("run", "--", program, real, "cudnnNoSuchCall"));
    exits_with(9, SMSIM("run", "--", program, "libcudnn.so.78", "cudnnCreate"));
    char *own = fake_library("real/libcudnn_helpers.so", "libcudnn_helpers.so", "own",
                             "int cudnnHelp(void) { return 6; }");
    exits_with(6, SMSIM("run", "--", program, own, "cudnnHelp"));
}

/* cuDNN's manual: major * 10000 + minor * 100 + patch. 27 is CUPTI_ERROR_NOT_SUPPORTED. */
Test(linkage, a_closed_library_gives_its_version_and_cupti_declines)
{
    fake_library("real/libcudnn.so.9.3.1", "libcudnn.so.9", "libcudnn.so.9",
                 "int cudnnGetVersion(void) { return 0; }");
    cr_assert_eq(symlink("libcudnn.so.9.3.1", "real/libcudnn.so.9"), 0);
    char *program = cc("version", "int main(void) { cuInit(0); printf(\"%d\", cudnnGetVersion()); }",
                       "real/libcudnn.so.9 -Wl,-rpath,'$ORIGIN/real'" WITH_DRIVER);
    cr_assert_str_eq(exits_with(0, SMSIM("run", "--", program)).out, "90301");
    fake_library("real/libcupti.so.12", "libcupti.so.12", "libcupti.so.12",
                 "int cuptiSubscribe(void) { return 0; }");
    exits_with(27, SMSIM("run", "--", opener(), "libcupti.so.12", "cuptiSubscribe"));
}

Test(linkage, a_static_closed_library_stops_it_too)
{
    Text source = {0};
    text_append(&source, "__attribute__((section(\".nv_fatbin\"))) const char device_code[8];\n");
    for (int i = 0; i < 10; i++)
        text_append(&source,
                    "int cusparseCall%d(void) { volatile int room[4] = {0, 0, 0, 3}; return room[3]; }\n", i);
    text_append(&source, "int main(int count) { cuInit(0); return count > 1 ? cusparseCall7() : 0; }");
    char *program = cc("static", keep(text_take(&source)), WITH_DRIVER);
    exits_with(0, SMSIM("run", "--", program));
    assert_contains(exits_with(1, SMSIM("run", "--", program, "1")).err, "it calls cusparseCall7");
}

Test(linkage, nvrtc_is_the_real_one_and_is_found_in_the_toolkit)
{
    fake_library("toolkit/lib/libnvrtc.so.77", "libnvrtc.so.77", "libnvrtc.so.77",
                 "int nvrtcVersion(void) { return 77; }");
    cc("toolkit/bin/nvcc", "int main(void) {}", "");
    char *program = cc("compiler", "int main(void) { cuInit(0); return nvrtcVersion(); }",
                       "toolkit/lib/libnvrtc.so.77" WITH_DRIVER);
    setenv("SMSIM_CUDA", scratch_path("toolkit"), 1);
    exits_with(77, SMSIM("run", "--", program));
}

Test(linkage, programs_with_a_sanitizer_or_much_thread_storage_start)
{
    static const char source[] =
        "int main(int count, char **words) { cuInit(0); printf(\"%s\", words[1]); return stored(); }";
    cc("libstorage.so",
       "__thread char large[100000] = {[99999] = 8}; int stored(void) { return large[99999]; }",
       "-shared -fPIC -ftls-model=initial-exec");
    cr_assert_str_eq(
        exits_with(8, SMSIM("run", "--", cc("storage", source, "./libstorage.so" WITH_DRIVER), "once")).out,
        "once");
    exits_with(
        8, SMSIM("run", "--", cc("sanitized", source, "-fsanitize=address ./libstorage.so" WITH_DRIVER), ""));
}

Test(linkage, the_old_nvtx_library_need_not_be_installed)
{
    fake_library("libnvToolsExt.so.1", "libnvToolsExt.so.1", "libnvToolsExt.so.1",
                 "int nvtxRangePushA(void) { return -2; } int nvtxMarkA(void) {}");
    char *program = cc(
        "marked",
        "int main(void) { cuInit(0); nvtxMarkA(\"\"); nvtxRangePushA(\"a\"); return nvtxRangePushA(\"b\"); }",
        "libnvToolsExt.so.1" WITH_DRIVER);
    cr_assert_eq(unlink("libnvToolsExt.so.1"), 0);
    cr_assert(starts_with(exits_with(1, SMSIM("run", "--", program)).err, "GPU"));
}
