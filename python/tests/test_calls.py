"""The package gives what the command gives."""

import ctypes
import pickle
import random
import subprocess

import pytest

import smsim
from smsim import _library


def without_host(result):
    return {field: value for field, value in result.items() if field != "host"}


def test_random_options_give_the_commands_result(transpose, command_json):
    choices = [
        ({"gpu": "orin-nano-4gb"}, ["--gpu", "orin-nano-4gb"]),
        (
            {"set": {"shared.banks": 33, "ideal.coalescing": True}},
            ["--set=shared.banks=33", "--set=ideal.coalescing=1"],
        ),
        ({"cache": "cold"}, ["--cache", "cold"]),
        ({"serial": True}, ["--serial"]),
        ({"per_instruction": True}, ["--per-instruction"]),
        ({"timing_only": True}, ["--timing-only"]),
        ({"launch": [1], "kernel": "trans", "first": 1}, ["--launch=1", "--kernel=trans", "--first=1"]),
    ]
    chance = random.Random(0)
    for _ in range(8):
        chosen = chance.sample(choices, 3)
        options = {name: value for keywords, _ in chosen for name, value in keywords.items()}
        expected = command_json("run", "--json=-", *(word for _, words in chosen for word in words), transpose)
        assert without_host(smsim.run(transpose, **options).data) == without_host(expected)


def test_the_structures_are_laid_out_as_in_the_header(data, tmp_path):
    names = {"Failure": "Error"} | {
        name: name for name in ("Progress", "Options", "Report", "Sweep", "Share", "BlockNeeds")
    }
    checks = ["#include <smsim.h>"]
    for ours, theirs in names.items():
        structure = getattr(_library, ours)
        checks.append(f'_Static_assert(sizeof(Smsim{theirs}) == {ctypes.sizeof(structure)}, "");')
        for field, _ in structure._fields_:
            checks.append(
                f'_Static_assert(offsetof(Smsim{theirs}, {field}) == {getattr(structure, field).offset}, "");'
            )
    (tmp_path / "layout.c").write_text("\n".join(checks))
    subprocess.run(["cc", "-fsyntax-only", "-I", data / "sim/include", tmp_path / "layout.c"], check=True)


def test_a_result_has_frames_and_a_page(transpose, tmp_path):
    result = smsim.run(transpose)
    (launch,) = result.to_frame().to_dict("records")
    assert (launch["launch"], launch["cycles"], launch["stand_in"]) == (1, result.cycles, False)
    # 256 blocks of 8 warps each read 4 columns, in 32 passes where one would do.
    assert launch["metrics.l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"] == 256 * 8 * 4 * 31
    assert result.lines()["executed"].sum() == launch["warp_instructions"]
    assert len(result.instructions()) == 5
    assert result.ranking()["percent"].tolist() == [100]
    result.save_html(tmp_path / "report.html")
    assert "<script" in (tmp_path / "report.html").read_text()
    assert "<iframe" in result._repr_html_() and "<script" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).cycles == result.cycles
    with pytest.raises(smsim.BadInput, match="report=False"):
        smsim.run(transpose, report=False).save_html(tmp_path / "none.html")


def test_a_sweep_has_the_cycles_of_single_runs_and_leaves_no_files(transpose, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin = data / "examples/stride.c"
    sweep = smsim.sweep(transpose, {"shared.banks": range(32, 34), "stride.degree": "1,2"}, plugins=[plugin], gpu="a10")
    for row in sweep.to_frame().to_dict("records"):
        settings = {key: row[key] for key in ("shared.banks", "stride.degree")}
        assert row["cycles"] == smsim.run(transpose, gpu="a10", plugins=[plugin], set=settings).cycles
    assert len(sweep.to_frame()) == 4 and not list(tmp_path.iterdir())
    smsim.sweep(transpose, {"gpu": ["t4", "a10"]}, results="kept")
    assert list((tmp_path / "kept").iterdir())


def test_a_suite_has_the_geometric_mean_of_single_runs(transpose, data):
    inputs = [transpose, data / "traces/samples/sgemm.smt"]
    suite = smsim.sweep(inputs[0], {"gpu.sms": [8, 16]}, more_inputs=inputs[1:], baseline={"gpu.sms": 16}, gpu="a10")
    first, second = (
        smsim.run(path, gpu="a10", set={"gpu.sms": 16}).cycles / smsim.run(path, gpu="a10", set={"gpu.sms": 8}).cycles
        for path in inputs
    )
    assert suite.means()["relative.speedup.value"].tolist() == pytest.approx([(first * second) ** 0.5, 1])


def test_a_result_has_energy_and_with_seeds_a_spread(transpose):
    result = smsim.run(transpose, seeds=2)
    assert result.energy_j == pytest.approx(result.power_w * result.time_us / 1e6)
    spread = result.data["total"]["spread"]
    assert spread["runs"] == 3 and spread["least_cycles"] <= result.cycles <= spread["most_cycles"]


def test_sharing_gives_the_commands_result(transpose, command_json):
    sharing = smsim.share([transpose, transpose], sms=[range(4), range(4, 12)], gpu="a10")
    expected = command_json("share", "--json=-", "--gpu=a10", "--sms=0..3", "--sms=4..11", transpose, transpose)
    assert sharing.data == expected
    few, many = sharing.to_frame()["slowdown"]
    assert few > many > 1


def test_explain_finds_the_bank_conflicts(transpose, command_json):
    explanation = smsim.explain(transpose)
    assert explanation.to_frame()["resource"][0] == "bank_conflicts"
    assert explanation.data == command_json("explain", "--json=-", transpose)


def test_gpus_and_occupancy():
    assert smsim.gpus().to_frame().loc["h100", "sms"] == 132
    assert "a100" in [gpu["name"] for gpu in smsim.gpus()]
    # 65,536 registers hold 4 such blocks, which are 32 of 64 warps.
    fit = smsim.occupancy("a100", threads=256, registers=64)
    assert (fit.blocks_per_sm, fit.limiter, fit.percent) == (4, "registers", 50)


@pytest.mark.parametrize(
    ("options", "place", "words"),
    [
        ({"gpu": "h10O"}, "", "h100"),
        ({"set": {"l2.sise_kib": 1}}, "", "l2.size_kib"),
        ({"set": ["gpu.sms=4"]}, "set", "dictionary"),
        ({"first": -1}, "first", "whole number"),
        ({"max_cycles": 1.5}, "max_cycles", "whole number"),
        ({"cache": "hot"}, "cache", "neither"),
        ({"gpus": "h100"}, "gpus", "no such option"),
        ({"kernel": "a\0b"}, "", "null character"),
        ({"plugins": ["absent.c"]}, "absent.c", ""),
    ],
)
def test_bad_input_is_an_exception_with_place_cause_and_remedy(transpose, options, place, words):
    with pytest.raises(smsim.BadInput) as caught:
        smsim.run(transpose, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert place in error.place and words in str(error) and error.cause and error.remedy


def test_a_run_that_is_cut_short_carries_its_result(transpose):
    with pytest.raises(smsim.RunFailed) as caught:
        smsim.run(transpose, max_cycles=3000)
    assert caught.value.result.status == smsim.run(transpose, max_cycles=3000, raises=False).status == "cut_short"
