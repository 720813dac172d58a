"""Python imports this as it starts, since smsim puts its folder first in PYTHONPATH.

It has some modules patched once they are imported, and then runs the sitecustomize that it hides.
"""

from __future__ import annotations

import importlib.machinery
import os
import sys

import _smsim_benchmarks
import _smsim_tools

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

PATCHES = {**_smsim_benchmarks.PATCHES, "triton.knobs": _smsim_tools.patch_knobs}


class PatchingLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        PATCHES[self.name](module)


class PatchingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path, target) if name in PATCHES else None
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            spec.loader = PatchingLoader(name, spec.loader.path)
        return spec


def run_hidden_sitecustomize() -> None:
    own_folder = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != own_folder]
    if importlib.machinery.PathFinder.find_spec(__name__):
        del sys.modules[__name__]
        importlib.import_module(__name__)


sys.meta_path.insert(0, PatchingFinder())
run_hidden_sitecustomize()
