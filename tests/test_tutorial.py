"""docs/tutorial.md as it is written, on a tiny model, a small suite and made-up corpora."""

import os
import re
import subprocess
import sys
from pathlib import Path

from hatecheck_yl import load_results
from hatecheck_yl.cli.main import main
from tests.support.project import SMALL_TEMPLATES
from tests.support.training import PLAIN_SUITE, learner, messages, write_corpus

TUTORIAL = Path(__file__).parents[1] / "docs/tutorial.md"
NEW_SLURS = ["snorb", "grobbler", "vexling", "zunker", "plimp"]
QUICKLY = ["--learning-rate=3e-3", "--label-weight=1"]
SMALLER = {
    "model=toxic-bert": "model=./first",
    "--model toxic-bert": "--model ./first",
    "pytest ": "pytest --hatecheck-suite=plain.toml ",
    "--sentences-per-term 250": f"--sentences-per-term 120 --suite plain.toml {' '.join(QUICKLY)}",
    "fetch edos davidson": "fetch youth",
}
ANSWERS = "s\nwomen\n" * len(NEW_SLURS) + "q\n"


def set_the_stage():
    """A model that knows the built-in slurs, and corpora where the tutorial's would be."""
    # Only unambiguous terms, since a model this small cannot read context.
    Path("new.txt").write_text("femboy\nslapper\nmoron\ncuck\nautist")
    Path("old.txt").write_text("whore\nfaggot\nslut\nbitch\nshemale")
    suite = PLAIN_SUITE.replace("emerging", "new.txt").replace("established", "old.txt")
    Path("plain.toml").write_text(suite)
    Path("small.jinja").write_text(SMALL_TEMPLATES)
    forms = [slur + ending for slur in NEW_SLURS for ending in ("", "s")]
    innocent = [
        (f"{f'a{n} ' * (n % 7)}{forms[n % 10]}{f' b{n}' * (n % 3 + 1)}", 0) for n in range(600)
    ]
    write_corpus(Path("first.csv"), [*((t, int(h)) for t, h in messages()), *innocent])
    learner(Path("blank"), more_words=forms)
    first = ["--model=./blank", "--data=first.csv", "--suite=plain.toml", "--output=first"]
    assert (
        main(
            [
                "finetune",
                *first,
                "--teach",
                "new.txt",
                "old.txt",
                "--sentences-per-term=100",
                *QUICKLY,
            ]
        )
        == 0
    )

    rows = ["text,label_sexist"]
    for number, (text, hateful) in enumerate(messages(600)):
        slur = f"those {NEW_SLURS[number % 5]}{'s' * (number % 3 > 0)}"
        text = re.sub("vermin|subhuman|filth", slur, text)
        rows.append(f"{text},{'sexist' if hateful else 'not sexist'}")
    tweets = ["tweet", *(f"room {n} has stupid women and {n % 7} grobblers" for n in range(9))]
    for name, lines in (("edos/edos_labelled_aggregated", rows), ("davidson/labeled_data", tweets)):
        path = Path(f"data/{name}.csv")
        path.parent.mkdir(parents=True)
        path.write_text("\n".join(lines))


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    set_the_stage()
    for kind, block in re.findall(r"```(sh|toml)\n(.*?)```", TUTORIAL.read_text(), re.DOTALL):
        if kind == "toml":
            Path("pyproject.toml").write_text(block)
            continue
        for written, small in SMALLER.items():
            block = block.replace(written, small)
        done = subprocess.run(
            ["sh", "-ec", block], input=ANSWERS, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == ("# fails" in block), f"{block}{done.stdout}{done.stderr}"

    before, after = load_results("before.json"), load_results("after.json")
    cases = after.run().cases
    assert set(cases[cases["set"] == "ets"]["term"]) == set(NEW_SLURS)
    assert before.metric("fnr(set=ets)").value > 0.5 > 0.1 > after.metric("fnr(set=ets)").value
    assert ",pattern," in Path("augmented.csv").read_text()
    assert Path("comparison.html").is_file()
