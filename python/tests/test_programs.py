"""Programs and scripts, and what smsim does to the Python that runs them."""

import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

import smsim
from smsim._installation import command_path

ASKS_THE_DRIVER = "import ctypes, sys; ctypes.CDLL('libcuda.so.1').cuInit(0)\n"


def script(folder, text, name="script.py"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_a_scripts_arguments_output_and_exit_code(tmp_path, capsys):
    path = script(tmp_path, ASKS_THE_DRIVER + "print(sys.argv[1:], 'é' * 100000); sys.exit(3)")
    with pytest.raises(smsim.RunFailed, match="ended with 3") as caught:
        smsim.run([path, "a b", 7])
    assert caught.value.result.output == capsys.readouterr().out == f"['a b', '7'] {'é' * 100000}\n"
    assert smsim.run(path, quiet=True, raises=False).ranking().empty and not capsys.readouterr().out


def test_the_users_own_sitecustomize_still_runs(tmp_path, monkeypatch):
    script(tmp_path, "MARK = 'theirs'", "site/sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    path = script(tmp_path, ASKS_THE_DRIVER + "print(sys.modules['sitecustomize'].MARK, sys.path[1])")
    assert smsim.run(path).output == f"theirs {tmp_path / 'site'}\n"


def test_ctrl_c_ends_the_run_and_the_program(tmp_path):
    fifo = tmp_path / "started"
    os.mkfifo(fifo)
    text = "import os, signal\nwith open(sys.argv[1], 'w') as fifo: print(os.getpid(), file=fifo)\nsignal.pause()"
    started = []

    def interrupt():
        started.append(int(fifo.read_text()))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        smsim.run([script(tmp_path, ASKS_THE_DRIVER + text), fifo])
    signal.signal(signal.SIGINT, earlier)
    with pytest.raises(ProcessLookupError):
        os.kill(started[0], 0)


def test_a_cu_file_runs(cuda, data):
    result = smsim.run(data / "kernels/samples/transpose.cu", gpu="h100")
    assert (result.output, result.exit_code) == ("transpose: 0 wrong\n", 0)


PRODUCT = """
from ctypes import *
cuda, blas, handle, memory = CDLL("libcudart.so.12"), CDLL("libcublas.so.12"), c_void_p(), c_void_p()
assert not cuda.cudaMalloc(byref(memory), c_size_t(1 << 16)) and not blas.cublasCreate_v2(byref(handle))
one, matrix = byref(c_float(1)), (memory, 64)
assert not blas.cublasSgemm_v2(handle, 0, 0, 64, 64, 64, one, *matrix, *matrix, one, c_void_p(memory.value + 32768), 64)
assert not cuda.cudaDeviceSynchronize()
"""


def test_the_tools_of_wheels_are_enough_to_time_cublas(cuda, data, tmp_path):
    """PyTorch's wheels bring NVRTC, and Triton's nvdisasm. None has nvcc."""
    if not (data / ".cuda/lib/libnvrtc.so.12").exists():
        pytest.skip("it needs the toolkit of `make cuda`")
    packages = tmp_path / "venv [1]/lib/python3.12/site-packages"
    for folder, pattern in [
        ("nvidia/cuda_nvrtc/lib", "lib/libnvrtc*.so.*"),
        ("triton/backends/nvidia/bin", "bin/nvdisasm"),
    ]:
        (packages / folder).mkdir(parents=True)
        for file in (data / ".cuda").glob(pattern):
            (packages / folder / file.name).symlink_to(file)
    path = script(tmp_path, PRODUCT)
    variables = os.environ | {"SMSIM_CUDA": str(tmp_path / "venv [1]"), "SMSIM_CACHE": str(tmp_path / "cache")}
    words = [command_path(), "run", "--gpu", "a100", "--", sys.executable, path]
    assert (
        "cublasSgemm[64x64x64]"
        in subprocess.run(words, env=variables, capture_output=True, text=True, check=True).stderr
    )
    shutil.rmtree(packages / "nvidia")
    shutil.rmtree(tmp_path / "cache")
    assert "cannot find nvcc" in subprocess.run(words, env=variables, capture_output=True, text=True).stderr
