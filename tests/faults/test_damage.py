"""Files that were cut short or damaged."""

import shutil
from pathlib import Path
from random import Random

import pytest

from hatecheck_yl import HatecheckError, load_results
from hatecheck_yl.cli.main import main
from hatecheck_yl.mining.decisions import Decisions
from hatecheck_yl.models.cache import ScoreCache
from hatecheck_yl.models.record import read_record

STORED = Path(__file__).parents[1] / "formats"


def cut(data, chance):
    del data[chance.randrange(len(data)) :]


def zeroed_sector(data, chance):
    start = chance.randrange(0, len(data), 512)
    data[start : start + 512] = bytes(512)


def flipped_bit(data, chance):
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)


def damaged_schema(data, chance):
    data[data.index(b"CREATE TABLE") + chance.randrange(80)] = chance.randrange(256)


@pytest.mark.parametrize("damage", [cut, zeroed_sector, flipped_bit, damaged_schema])
def test_a_damaged_cache_gives_no_wrong_score_and_works_again(damage):
    chance, cache = Random(0), ScoreCache("model")
    scores = {"none": -0.0, "all": 1.0} | {str(number): chance.random() for number in range(400)}
    cache.put(scores)
    whole = cache.path.read_bytes()
    assert cache.get(list(scores)) == scores
    for _ in range(100):
        damage(data := bytearray(whole), chance)
        cache.path.write_bytes(data)
        assert cache.get(list(scores)).items() <= scores.items()
        cache.put(scores)
        assert cache.get(list(scores)).items() <= scores.items()


@pytest.mark.parametrize(
    ("stored", "name", "read"),
    [
        ("results-1.json", "r.json", load_results),
        ("decisions-1.json", "d.json", Decisions),
        ("record-1/hatecheck.json", "hatecheck.json", lambda path: read_record(path.parent)),
    ],
)
def test_a_file_cut_anywhere_is_named_and_left_as_it_is(tmp_path, stored, name, read):
    whole, path = (STORED / stored).read_bytes().rstrip(), tmp_path / name
    for length in range(0, len(whole), len(whole) // 100 + 1):
        path.write_bytes(whole[:length])
        with pytest.raises(HatecheckError, match=name):
            read(path)
        assert path.read_bytes() == whole[:length]


@pytest.mark.parametrize(
    "command",
    ["report cut.json", "compare whole.json cut.json", "threshold cut.json --fpr=0.1"],
)
def test_each_command_names_a_cut_results_file(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORED / "results-1.json", "whole.json")
    Path("cut.json").write_bytes(Path("whole.json").read_bytes()[:-100])
    assert main(command.split()) == 2
    assert "cut.json is not a whole results file" in capsys.readouterr().err
