import json
import os
import subprocess

import pytest

import smsim
from smsim._installation import command_path


@pytest.fixture(scope="session")
def data():
    return smsim.data_folder()


@pytest.fixture(scope="session")
def transpose(data):
    """Its tile is not padded, so its column reads are bank conflicts."""
    return data / "traces/samples/transpose.smt"


@pytest.fixture(scope="session")
def command_json():
    def run(*words):
        done = subprocess.run([command_path(), *map(str, words)], capture_output=True, check=True)
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def cuda(data):
    try:
        smsim.run(data / "kernels/samples/saxpy.cu", gpu="a100", quiet=True)
    except smsim.BadInput as error:
        if "cannot find" in error.cause and not os.environ.get("SMSIM_TESTS_NEED_CUDA"):
            pytest.skip(error.cause)
        raise


@pytest.fixture(scope="session")
def run_notebook(data):
    def run(name, folder):
        import nbclient
        import nbformat

        notebook = nbformat.read(data / "examples/notebooks" / name, as_version=4)
        # The kernel is a new process. Under pytest, it would not capture a cell's output.
        variables = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
        variables["PYTHONPATH"] = os.path.dirname(os.path.dirname(smsim.__file__))
        nbclient.NotebookClient(notebook, timeout=600).execute(cwd=folder, env=variables)
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    return run
