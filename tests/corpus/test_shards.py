from pathlib import Path

from hatecheck_yl.corpus.shards import Workers


def test_processes_follow_the_working_folder(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (folder := tmp_path / name).mkdir()
        monkeypatch.chdir(folder)
        found = Workers(jobs=2).map(Path.resolve, [Path("a"), Path("b")], "Resolving")
        assert list(found) == [folder / "a", folder / "b"]
