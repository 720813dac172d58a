"""Simulate NVIDIA GPUs from Python. docs/python.md is the manual.

>>> result = smsim.run("kernel.cu", gpu="h100")
>>> result.cycles, result.to_frame()
"""

from smsim._calls import Input, Options, explain, gpus, occupancy, run, share, sweep
from smsim._errors import BadInput, Error, RunFailed
from smsim._installation import data_folder
from smsim._notebook import load_ipython_extension, register_in_running_shell
from smsim._reports import Explanation, Gpus, Occupancy, Result, Sharing, Sweep

__all__ = [
    "BadInput",
    "Error",
    "Explanation",
    "Gpus",
    "Input",
    "Occupancy",
    "Options",
    "Result",
    "RunFailed",
    "Sharing",
    "Sweep",
    "data_folder",
    "explain",
    "gpus",
    "load_ipython_extension",
    "occupancy",
    "run",
    "share",
    "sweep",
]

register_in_running_shell()
