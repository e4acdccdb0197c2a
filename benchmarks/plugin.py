"""Whole pytest runs against their baselines, with peak memory. Linux only.

python benchmarks/plugin.py [SPEC]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

EMPTY_TESTS = """
import pytest

@pytest.mark.parametrize("number", range(10_800))
def test_nothing(number):
    pass
"""


def run(folder: Path, *arguments: str, expect: int = 0) -> tuple[float, float]:
    return measure(folder, [sys.executable, "-m", "pytest", *arguments], [expect])


def measure(folder: Path, command: list[str], codes: Sequence[int]) -> tuple[float, float]:
    """Seconds and peak megabytes of one process, which must exit with one of `codes`."""
    environment = {**os.environ, "HATECHECK_CACHE_DIR": str(folder / "cache")}
    start = time.perf_counter()
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in codes:
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def medians(folder: Path, repeats: int, *commands: tuple[list[str], int]) -> list[float]:
    """Median seconds of commands that take turns, so that drift hits them alike."""
    rounds = [
        [run(folder, *args, expect=code)[0] for args, code in commands] for _ in range(repeats)
    ]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main(spec: str = "toxic-bert") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), f"--model={spec}"
        (folder / "test_empty.py").write_text(EMPTY_TESTS)
        (folder / "test_one.py").write_text("def test_nothing():\n    pass\n")
        seconds, megabytes = run(folder, model)
        print(f"First run: {seconds:.1f} s, peak {megabytes:.0f} MB")
        empty, cached, strict = medians(
            folder, 5, (["test_empty.py"], 0), ([model], 0), ([model, "--hatecheck-strict"], 1)
        )
        print(
            f"Cached run: {cached:.2f} s, {cached / empty:.2f}x 10,800 empty tests ({empty:.2f} s)"
        )
        print(f"Strict run: {strict:.2f} s, {strict / cached:.2f}x the cached run")
        one = ["test_one.py", "-p", "no:cacheprovider"]
        without, installed = medians(folder, 30, ([*one, "-p", "no:hatecheck"], 0), (one, 0))
        print(f"Unrelated run: {(installed - without) * 1000:+.0f} ms on {without * 1000:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
