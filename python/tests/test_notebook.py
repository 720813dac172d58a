import random
import shlex

import pytest

import smsim
from smsim._notebook import parse, run_cell


def test_the_magics_line_takes_the_commands_options():
    options, arguments = parse("--gpu h100 --set a.b=1 --set c.d='x=y z' --stop-after 2 --no-report -- --gpu 'a b'")
    assert options == {"gpu": "h100", "set": {"a.b": "1", "c.d": "x=y z"}, "stop_after": 2, "report": False}
    assert arguments == ["--gpu", "a b"]


def test_any_line_is_parsed_or_refused_as_bad_input():
    chance = random.Random(0)
    words = ["--gpu", "--set", "--first", "--", "-h", "--help", "'", '"', "\\", "=", "1", "x", "--sample", "é", "-"]
    outcomes = set()
    for _ in range(2000):
        line = " ".join(chance.choices(words, k=chance.randrange(5)))
        try:
            _, arguments = parse(line)
            assert not arguments or shlex.split(line)[-len(arguments) :] == arguments
            outcomes.add("parsed")
        except smsim.BadInput as error:
            outcomes.add(error.place)
    assert outcomes == {"parsed", "%%smsim"}


def test_a_compilers_error_has_the_cells_line_number(cuda):
    with pytest.raises(smsim.BadInput, match=r"cell.cu\(3\)"):
        run_cell("--gpu a100", "int main()\n{ return undeclared; }\n", {})


def test_the_notebook_that_tunes_a_kernel(cuda, run_notebook, tmp_path):
    outputs = run_notebook("tune_a_kernel.ipynb", tmp_path)
    assert sum("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs) == 3
    assert "".join(output.get("text", "") for output in outputs).count(" 0 wrong") >= 2
