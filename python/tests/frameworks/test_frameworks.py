"""Unchanged scripts of PyTorch, Triton, CuPy and Numba. Each script checks its own values."""

import subprocess
import sys
from pathlib import Path

import pytest

import smsim

SCRIPTS = Path(__file__).parent / "scripts"


def run(script, *arguments, **options):
    return smsim.run([SCRIPTS / script, *arguments], **{"gpu": "h100", "report": False} | options)


def operators(result):
    return set(result.to_frame()["operator"].dropna())


@pytest.mark.parametrize("gpu", ["orin-nano-super", "a100", "h100", "b200", "rtx5090"])
@pytest.mark.parametrize("model", ["transformer", "convolutional"])
def test_a_training_step_matches_the_cpus(model, gpu):
    result = run("training_step.py", model, gpu=gpu)
    launches = result.to_frame()
    assert launches["range"].notna().all()
    assert launches[launches["range"] == "AddmmBackward0 > aten::mm"]["stand_in"].all()
    assert "aten::linear" in operators(result)
    assert any("cuDNN" in warning for warning in result.warnings) == (model == "convolutional")


def test_a_graphs_kernels_keep_their_operators():
    launches = run("graphs_and_streams.py").to_frame()
    assert (launches["operator"] == "aten::relu").sum() == 1 + 3


@pytest.mark.parametrize(
    ("script", "kernel"),
    [
        ("mixed_precision.py", "flash_bwd"),
        ("compiled.py", "triton_"),
        ("workers.py", "MulFunctor"),
        ("with_cupy.py", "negate"),
        ("with_numba.py", "reverse_and_count"),
    ],
)
def test_a_script_passes_its_checks(script, kernel):
    assert any(kernel in launch["demangled_name"] for launch in run(script).kernels)


@pytest.mark.parametrize("gpu", ["b200", "rtx5090"])
@pytest.mark.parametrize(("script", "kernel"), [("mixed_precision.py", "flash_bwd"), ("compiled.py", "triton_")])
def test_a_script_passes_its_checks_on_blackwell(script, kernel, gpu):
    assert any(kernel in launch["demangled_name"] for launch in run(script, gpu=gpu).kernels)


def test_an_extension_is_built_and_is_its_own_operator(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path))
    assert "ours::add_index" in operators(run("extension.py"))


def test_the_autotuner_and_do_bench_see_simulated_time_and_stalls_have_python_lines():
    result = run("autotuned.py", report=True)
    launches = result.to_frame().query("kernel == 'increment'")
    assert (launches["range"] == "autotuning").sum() == 2
    timed = launches[launches["range"] == "do_bench"].iloc[1]
    assert float(result.output) == pytest.approx(timed["time_us"], rel=0.01)
    lines = result.lines().query(f"launch == {timed['launch']}")
    worst = lines.loc[lines["warp_cycles"].idxmax()]
    source = (SCRIPTS / "autotuned.py").read_text().splitlines()
    assert worst["file"].endswith("autotuned.py") and "waits for the load" in source[worst["line"] - 1]
    assert "waits for the load" in result._repr_html_()


def test_gpt2_is_estimated():
    launches = run("gpt2.py", sample=True).to_frame()
    assert (launches["operator"] == "aten::gelu").sum() == 12
    assert launches["stand_in"].sum() == 4 * 12 + 1


def test_the_notebook_that_profiles_a_model(run_notebook, tmp_path):
    shown = "".join(
        output.get("data", {}).get("text/html", "") for output in run_notebook("profile_a_model.ipynb", tmp_path)
    )
    assert "<iframe" in shown and "aten::linear" in shown


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_in_a_fresh_environment(source, data, tmp_path):
    """Both build the latest commit, with this environment's build tools."""
    pip, url = [sys.executable, "-m", "pip", "--quiet"], f"git+file://{data}"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "fresh"], check=True)
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-build-isolation", "--wheel-dir", tmp_path, url], check=True)
    what = next(tmp_path.glob("*.whl"), url)
    subprocess.run(
        [*pip, "install", "--no-build-isolation", "--no-index", "--prefix", tmp_path / "fresh", what], check=True
    )
    script = "import smsim; smsim.run(smsim.data_folder() / 'kernels/samples/transpose.cu', gpu='h100')"
    for words in (["-c", script], ["-m", "smsim", "run", "--gpu", "h100", data / "kernels/samples/transpose.cu"]):
        assert subprocess.check_output([tmp_path / "fresh/bin/python", *words], cwd=tmp_path) == b"transpose: 0 wrong\n"
