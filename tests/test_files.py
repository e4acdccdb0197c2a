import gzip
import os

import pytest

from hatecheck_yl import HatecheckError, files


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "results.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(HatecheckError, match="No space left"):
        files.write_atomically(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("results.json", "old")
    ]


def test_a_link_and_the_permissions_survive_a_write(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    files.write_atomically(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["sub/../in.csv"], "already an input"),
        (["a.json", "a.json"], "already an output"),
        (["."], "is a folder"),
        (["test_x.py"], "source file"),
        (["in.csv/a.json"], "Cannot write"),
    ],
)
def test_outputs_are_checked_up_front(tmp_path, outputs, message):
    (tmp_path / "in.csv").touch()
    with pytest.raises(HatecheckError, match=message):
        files.check_outputs([tmp_path / name for name in outputs], [tmp_path / "in.csv"])


def test_the_limit_counts_unpacked_bytes(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"0" * 5000))
    with pytest.raises(HatecheckError, match="over the limit"):
        files.read_bytes(tmp_path / "a.gz", limit=1000)
