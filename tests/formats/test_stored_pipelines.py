"""Pipelines as format 1 wrote them. They must give these scores for good: never edit one."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hatecheck_yl import load_model
from hatecheck_yl.errors import ModelError

STORED = Path(__file__).parent / "pipelines-1"
TEXTS = ["@tam She drew FİLTH. https://example.com/a", "cirkinnn", "She drew.", ""]
SCORES = {
    "word-mean": [0.501072, 0.503475, 0.499015, 0.500257],
    "state-mean": [0.807004, 0.195266, 0.301890, 0.147503],
    "cnn-bilstm": [0.956938, 0.522649, 0.891684, 0.577423],
}


@pytest.mark.parametrize("head", SCORES)
def test_pipeline_format_1(head):
    assert load_model(STORED / head).score(TEXTS) == pytest.approx(SCORES[head], abs=2e-5)


def test_word_vectors_score_without_the_extra_or_torch():
    code = f"""
import sys
sys.modules.update(gensim=None, sklearn=None, torch=None)
from hatecheck_yl import load_model
print(*load_model({str(STORED / "word-mean")!r}).score(["She drew."]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx(SCORES["word-mean"][2], abs=2e-5)


@pytest.mark.parametrize(
    ("head", "change", "message"),
    [
        ("word-mean", {"format": 2}, "has format 2. Upgrade"),
        ("word-mean", {"head": "cnn-bilstm"}, "do not go together"),
        ("word-mean", {"language": "de"}, "is damaged"),
        ("word-mean", "words.txt", "does not fit words.txt"),
        ("state-mean", "weights.safetensors", "is damaged"),
        ("state-mean", {"head": "cnn-bilstm"}, "do not fit its encoder"),
        ("cnn-bilstm", {"head": "state-mean"}, "do not fit its encoder"),
    ],
)
def test_a_damaged_or_newer_pipeline_gives_no_score(head, change, message, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy") / head
    if isinstance(change, str):
        (folder / change).write_bytes((folder / change).read_bytes()[:-40])
    else:
        path = folder / "pipeline.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        load_model(folder).score(TEXTS)
