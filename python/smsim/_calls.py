"""run, sweep, explain, share, gpus and occupancy."""

from __future__ import annotations

import contextlib
import ctypes
import operator
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from smsim import _library
from smsim._errors import BadInput, Error, RunFailed
from smsim._reports import Explanation, Gpus, Occupancy, Result, Sharing, Sweep
from smsim._session import Session, error_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]
Value = str | int | float | bool
Input = Path | Sequence[Path | int | float]
"""A file, or a list of a file or a command and its arguments. A .py file is run by this interpreter."""

SIZE = ctypes.sizeof(_library.Options)
MOST_THREADS_OF_A_RUN = 4


class Options(TypedDict, total=False):
    """The command's options, under the same names."""

    gpu: Path | None
    set: Mapping[str, Value]
    plugins: Sequence[Path]
    kernel: str | None
    launch: str | int | Iterable[int] | None
    first: int | None
    stop_after: int | None
    sample: bool
    timing_only: bool
    cache: Literal["warm", "cold"]
    serial: bool
    seeds: int | None
    per_instruction: bool
    max_cycles: int | None
    threads: int | None
    allow_out_of_bounds: bool
    check: bool
    unknown_opcodes: Literal["error", "alu"]
    cubins: Sequence[Path]
    warps: int | None
    blocks: int | None
    repeat: int | None
    quiet: bool
    """Keeps the program's output in the result's `output`, without printing it too."""


def encoded(word: object, place: str) -> bytes:
    text = os.fsencode(word if isinstance(word, (str, bytes, os.PathLike)) else str(word))
    if b"\0" in text:
        raise BadInput(place, "it has a null character", "Remove that.")
    return text


def listed(values: object) -> list[Any]:
    is_one = isinstance(values, (str, bytes, os.PathLike)) or not isinstance(values, Iterable)
    return [values] if is_one else list(values)  # type: ignore[call-overload]


def word_array(words: Sequence[object], place: str) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(words) + 1))(*(encoded(word, place) for word in words))


def whole_number(value: Any, place: str, least: int = 1, most: int = 2**31 - 1) -> int:
    """None is 0, which the library takes for no limit."""
    with contextlib.suppress(TypeError):
        if value is None or least <= operator.index(value) <= most:
            return int(value or 0)
    raise BadInput(place, f"{value!r} is not a whole number from {least} to {most}", "Give one, or leave it out.")


def is_second_choice(given: Mapping[str, Any], name: str, usual: str, other: str) -> bool:
    if given.get(name, usual) not in (usual, other):
        raise BadInput(name, f"{given[name]!r} is neither {usual!r} nor {other!r}", "Choose one of the two.")
    return bool(given.get(name) == other)


def library_options(given: Mapping[str, Any]) -> _library.Options:
    for name in given.keys() - Options.__annotations__.keys():
        raise BadInput(name, "there is no such option", f"The options are {', '.join(Options.__annotations__)}.")
    if not isinstance(given.get("set", {}), Mapping):
        raise BadInput("set", "it is not a dictionary", 'Write set={"l2.size_kib": 8192}.')
    settings = [f"{key}={value}" for key, value in given.get("set", {}).items()]
    cubins = listed(given.get("cubins", []))
    launches = None if given.get("launch") is None else ",".join(map(str, listed(given["launch"])))
    texts = {"gpu": given.get("gpu"), "kernel_regex": given.get("kernel"), "launches": launches}
    counts = {name: name for name in ("first", "stop_after", "threads", "seeds")}
    counts |= {f"listing_{name}": name for name in ("warps", "blocks", "repeat")}
    return _library.Options(
        settings=word_array(settings, "set"),
        setting_count=len(settings),
        cubins=word_array(cubins, "cubins"),
        cubin_count=len(cubins),
        sample=given.get("sample") or given.get("timing_only"),
        check=bool(given.get("check")),
        cold_cache=is_second_choice(given, "cache", "warm", "cold"),
        unknown_opcodes_as_alu=is_second_choice(given, "unknown_opcodes", "error", "alu"),
        max_cycles=whole_number(given.get("max_cycles"), "max_cycles", most=2**63 - 1),
        **{name: given.get(name) for name in ("timing_only", "serial", "per_instruction", "allow_out_of_bounds")},
        **{field: encoded(text, field) for field, text in texts.items() if text is not None},
        **{field: whole_number(given.get(name), name) for field, name in counts.items()},
    )


def session_for(what: Input, given: Mapping[str, Any]) -> tuple[Session, bytes]:
    words = [encoded(word, "input") for word in listed(what)]
    if not words:
        raise BadInput("input", "the list is empty", "Name a .cu file, a trace, a script or a program.")
    is_script = words[0].endswith(b".py")
    if is_script and not os.path.isfile(words[0]):
        raise BadInput(os.fsdecode(words[0]), "there is no such script", "Check the path.")
    words = [os.fsencode(sys.executable), *words] if is_script else words
    options = library_options(given)
    options.is_program = is_script or not isinstance(what, (str, os.PathLike))
    if options.is_program:
        options.arguments = word_array(words[1:], "input")
    return Session(options, is_quiet=bool(given.get("quiet"))), words[0]


@contextlib.contextmanager
def plugins_in(options: _library.Options, given: Mapping[str, Any]) -> Iterator[None]:
    paths, failure = listed(given.get("plugins", [])), _library.Failure()
    if paths:
        options.plugins = _library.library().smsim_plugins_load(word_array(paths, "plugins"), len(paths), failure)
    if error := error_of(failure):
        raise error
    try:
        yield
    finally:
        _library.library().smsim_plugins_free(options.plugins)


def raise_with(error: Error | None, result: Result | Sweep | None, *, raises: bool) -> None:
    if isinstance(error, RunFailed):
        error.result = result
    if error and (raises or result is None):
        raise error


def run(input: Input, *, report: bool = True, raises: bool = True, **options: Unpack[Options]) -> Result:
    """Simulates a .cu file, a Python script, a program, a trace or a SASS listing.

    `report=False` leaves the interactive report out, which is a little quicker. With `raises=False`, a fault or a
    program's failure gives the result so far, and raises nothing.
    """
    session, path = session_for(input, options)
    chosen = session.options
    chosen.threads = chosen.threads or min(len(os.sched_getaffinity(0)), MOST_THREADS_OF_A_RUN)
    with plugins_in(chosen, options):
        texts, error = session.call(
            lambda *ends: _library.library().smsim_report_run_sized(SIZE, path, chosen, report, *ends)
        )
    result = Result(texts) if texts.json else None
    if result and result.exit_code and not error:
        error = RunFailed(os.fsdecode(path), f"the program ended with {result.exit_code}", "See its output.")
    raise_with(error, result, raises=raises)
    assert result
    return result


def explain(input: Input, **options: Unpack[Options]) -> Explanation:
    """Finds what limits each kernel, by improving one resource at a time."""
    session, path = session_for(input, options)
    with plugins_in(session.options, options):
        texts, error = session.call(
            lambda *ends: _library.library().smsim_report_explain_sized(SIZE, path, session.options, *ends)
        )
    raise_with(error, None, raises=True)
    return Explanation(texts)


def sweep(
    input: Input,
    vary: Mapping[str, Iterable[Value] | str],
    *,
    more_inputs: Sequence[Path] = (),
    baseline: Mapping[str, Value] | None = None,
    results: Path | None = None,
    raises: bool = True,
    **options: Unpack[Options],
) -> Sweep:
    """Simulates every combination of the values in `vary`, whose keys are configuration keys or "gpu".

    `more_inputs` make a suite with the first, and `baseline` names the point that the others are relative to.
    `results` is a folder that keeps finished points, so that a later sweep need not run them again.
    """
    session, path = session_for(input, options)
    if not isinstance(vary, Mapping):
        raise BadInput("vary", "it is not a dictionary", 'Write vary={"gpu.sms": [4, 8, 16]}.')
    axes = [f"{key}={','.join(map(str, listed(values)))}" for key, values in vary.items()]
    plugins = listed(options.get("plugins", []))
    request = _library.Sweep(word_array(axes, "vary"), len(axes), word_array(plugins, "plugins"), len(plugins))
    request.more_inputs = word_array(listed(more_inputs), "more_inputs")
    request.more_input_count = len(listed(more_inputs))
    if not isinstance(baseline or {}, Mapping):
        raise BadInput("baseline", "it is not a dictionary", 'Write baseline={"gpu.sms": 8}.')
    request.baseline = encoded(",".join(f"{key}={value}" for key, value in (baseline or {}).items()), "baseline")
    request.results = None if results is None else encoded(results, "results")
    texts, error = session.call(
        lambda *ends: _library.library().smsim_report_sweep_sized(SIZE, path, session.options, request, *ends)
    )
    outcome = Sweep(texts) if texts.json else None
    raise_with(error, outcome, raises=raises)
    assert outcome
    return outcome


def share(inputs: Sequence[Path], *, sms: Sequence[range] = (), **options: Unpack[Options]) -> Sharing:
    """Runs several inputs on one GPU at once, and each alone. `sms` has a range of SMs for each input, or is empty."""
    if not all(isinstance(own, range) and own.step == 1 for own in sms):
        raise BadInput("sms", "it is not a list of ranges", "Write sms=[range(0, 8), range(8, 16)].")
    session = Session(library_options(options), is_quiet=bool(options.get("quiet")))
    paths, ranges = listed(inputs), [f"{own.start}..{own.stop - 1}" for own in sms]
    request = _library.Share(word_array(paths, "inputs"), len(paths), word_array(ranges, "sms"), len(ranges))
    with plugins_in(session.options, options):
        texts, error = session.call(
            lambda *ends: _library.library().smsim_report_share_sized(SIZE, session.options, request, *ends)
        )
    raise_with(error, None, raises=True)
    return Sharing(texts)


def occupancy(
    gpu: Path, *, threads: int, registers: int = 0, shared: int = 0, set: Mapping[str, Value] | None = None
) -> Occupancy:
    """How many blocks fit on an SM, and what stops more. `shared` is a block's shared memory in bytes."""
    session = Session(library_options({"gpu": gpu, "set": set or {}}), is_quiet=True)
    block = _library.BlockNeeds(
        whole_number(threads, "threads"), whole_number(registers, "registers", 0), whole_number(shared, "shared", 0)
    )
    texts, error = session.call(
        lambda *ends: _library.library().smsim_report_occupancy_sized(SIZE, session.options, block, *ends)
    )
    raise_with(error, None, raises=True)
    return Occupancy(texts)


def gpus() -> Gpus:
    """The built-in GPUs."""
    texts, error = Session(_library.Options(), is_quiet=True).call(_library.library().smsim_report_gpus)
    raise_with(error, None, raises=True)
    return Gpus(texts)
