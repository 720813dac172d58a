"""Tools that a framework's package lacks."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any


def patch_knobs(knobs: Any) -> None:
    """Triton wants a second ptxas for Blackwell, which conda-forge's build does not bring. The first will do."""
    import shutil

    bundled = os.path.join(os.path.dirname(knobs.__file__), "backends/nvidia/bin/ptxas-blackwell")
    ptxas = shutil.which("ptxas")
    if ptxas and not os.path.exists(bundled) and not shutil.which("ptxas-blackwell"):
        os.environ.setdefault("TRITON_PTXAS_BLACKWELL_PATH", ptxas)
