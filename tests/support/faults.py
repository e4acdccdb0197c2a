"""Running the product on a machine that is short of something."""

import os
import resource
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND = (str(Path(sys.executable).with_name("hatecheck-yl")),)
PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-q")
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
# A stand-in whose scores are cached.
CACHED = '[tool.hatecheck.models.kept]\nspec = "py:standins:good"\nversion = "1"\n'


def start(*arguments, env=None, largest_file=None, stdout=subprocess.PIPE):
    """A process in the working directory. `largest_file` stands in for a disk that fills up."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    return subprocess.Popen(
        arguments,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | (env or {}),
        preexec_fn=limit if largest_file else None,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=subprocess.PIPE,
    )


def finish(process):
    """The exit code and all that was printed, which must hold no traceback."""
    said = b"".join(filter(None, process.communicate(timeout=300))).decode(errors="replace")
    assert "Traceback" not in said
    return process.returncode, said


def run(*arguments, **conditions):
    return finish(start(*arguments, **conditions))


def bound_by_permissions():
    """What to put before a command, so that a folder's permissions hold even for root."""
    if os.geteuid():
        return ()
    drop = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
    if not shutil.which(drop[0]) or subprocess.run([*drop, "true"]).returncode:
        pytest.skip("root cannot give up its right to write anywhere")
    return drop


def wait_for(path, process):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert process.poll() is None, finish(process)
        assert time.monotonic() < deadline
        time.sleep(0.02)


def closed_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"
