import hashlib
from pathlib import Path

import pytest

from hatecheck_yl import HatecheckError
from hatecheck_yl.cli.main import main
from hatecheck_yl.corpus import downloads
from tests.support.data import public
from tests.support.files_server import serving

CONTENT = b"text,label\nhello,0\n"


@pytest.fixture
def host(monkeypatch, tmp_path):
    """The files of a loopback host, which the one pinned source points at."""
    files = {"/org/repo/abc/My%20Cases/a.csv": CONTENT}
    source = downloads.Source(
        "org/repo", "abc", "My Cases/a.csv", hashlib.sha256(CONTENT).hexdigest()
    )
    with serving(lambda path: (200, {}, files[path]) if path in files else (404, {}, b"")) as url:
        monkeypatch.setattr(downloads, "HOST", url)
        monkeypatch.setattr(downloads, "sources", lambda: {"set/a.csv": source})
        monkeypatch.setenv("HATECHECK_DATA_DIR", str(tmp_path))
        yield files


def test_fetch_prepares_an_offline_machine(host, tmp_path, capsys):
    assert main(["fetch"]) == 0
    assert str(tmp_path) in capsys.readouterr().out
    host.clear()
    assert downloads.public_file("set/a.csv").read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(host, tmp_path):
    host.update(dict.fromkeys(host, b"other"))
    with pytest.raises(HatecheckError, match="pinned hash"):
        downloads.public_file("set/a.csv")
    assert not list((tmp_path / "set").iterdir())


def test_a_failed_download_says_how_to_work_offline(host):
    host.clear()
    with pytest.raises(HatecheckError, match="hatecheck-yl fetch"):
        downloads.public_file("set/a.csv")


def test_a_changed_local_copy_is_refused_and_left_alone(host):
    path = downloads.public_file("set/a.csv")
    path.write_text("edited")
    with pytest.raises(HatecheckError, match="not the published file"):
        downloads.public_file("set/a.csv")
    assert path.read_text() == "edited"


def test_the_pins_are_those_of_the_real_files():
    for name in downloads.sources():
        assert public(name).samefile(downloads.public_file(name))


def test_fetch_names_the_file_of_a_corpus(capsys):
    path = public("edos/edos_labelled_aggregated.csv")
    assert main(["fetch", "edos", "youth"]) == 0
    assert Path(capsys.readouterr().out.splitlines()[0]).samefile(path)
