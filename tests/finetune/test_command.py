"""`hatecheck-yl finetune` on tiny real models."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hatecheck_yl import evaluate, load_model
from hatecheck_yl.cli.main import main
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.finetune import folder
from tests.support.project import SMALL_TEMPLATES
from tests.support.training import PLAIN_SUITE, learner, messages, write_corpus

COMMAND = Path(sys.executable).with_name("hatecheck-yl")
BASE = ["finetune", "--data=corpus.csv", "--suite=plain.toml", "--model=./base"]
ROBUST = [*BASE, "--learning-rate=3e-3", "--sentences-per-term=120", "--label-weight=1"]
PAPER = [*BASE, "--recipe=paper", "--learning-rate=1e-2"]
GATES = ["fnr(set=ets) <= 0.25", "fnr(set=rts) <= 0.25", "fpr(set=ots) <= 0.1"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Not pytester's, which unloads the modules that a test imported, as torch cannot bear."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    Path("plain.toml").write_text(PLAIN_SUITE)
    Path("small.jinja").write_text(SMALL_TEMPLATES)
    write_corpus(Path("corpus.csv"))
    learner(Path("base"))


def run(*command):
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120
    )


def on(model, arguments):
    return [f"--model={model}" if one == "--model=./base" else one for one in arguments]


def weights(name):
    return Path(name, "model.safetensors").read_bytes()


def test_a_model_fails_its_gates_before_training_and_passes_them_after(capsys):
    gates = [f"--hatecheck-gate={gate}" for gate in GATES]
    before = evaluate("./base", "plain.toml", gates=GATES)
    assert not all(gate.passed for gate in before.gates)

    assert main([*ROBUST, "--output=tuned", "--gate=delta(accuracy(suite=plain)) >= 0.2"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"held-out +macro F1 +40 +0\.\d+ +1\.000", printed)
    assert "No untaught term was tested" in printed
    assert not Path("tuned.unfinished").exists()

    after = run(
        sys.executable,
        "-m",
        "pytest",
        "--model=tuned",
        "--hatecheck-suite=plain.toml",
        "--hatecheck-html=later.html",
        *gates,
    )
    assert after.returncode == 0, after.stdout
    page, card = (Path("tuned", name).read_text() for name in ("report.html", "README.md"))
    for text in (printed, page, card, after.stdout, Path("later.html").read_text()):
        assert "no evidence about next year" in text
        assert not re.search("faggot|slapper", text)
        assert not any(message in text for message, _ in messages())
    assert "macro F1" in page
    assert "macro F1" in card
    assert len({path.stat().st_mode for path in Path("tuned").iterdir()}) == 1


def test_the_folder_carries_its_labels_threshold_and_terms(capsys):
    from transformers import pipeline

    multi = {"problem_type": "multi_label_classification"}
    learner(Path("base"), ("spam", "attack", "nsfw"), **multi)
    options = ["--model-label=attack", "--threshold=0.4", "--teach=established"]
    assert main([*ROBUST, *options, "--output=tuned"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"10 taught, all spellings +40 +\S+ +(1|0\.[89])", printed)
    assert re.search(r"10 untaught, all spellings +40 ", printed)
    moves = re.findall(r"(?:spam|nsfw) +\d+ +(0\.\d+)", printed)
    assert len(moves) == 4
    assert max(map(float, moves)) < 0.05

    model, text = load_model("./tuned"), "They sold one kite."
    assert (model.identity.labels, model.threshold) == (("attack",), 0.4)
    assert {"whore", "whores"} < set(model.identity.taught)
    assert load_model("./tuned", threshold=0.9).threshold == 0.9
    scores = {
        o["label"]: o["score"]
        for o in pipeline(model="tuned", task="text-classification")(text, top_k=None)
    }
    assert model.score([text]) == pytest.approx([scores["attack"]], abs=1e-5)

    assert main([*on("./tuned", PAPER), "--epochs=1", "--output=twice"]) in (0, 1)
    assert load_model("./twice").identity.taught == model.identity.taught


def test_a_killed_run_resumes_to_the_same_weights():
    arguments = [*PAPER, "--epochs=6", "--save-every=20"]
    with subprocess.Popen([COMMAND, *arguments, "--output=killed"]) as process:
        while not Path("killed.unfinished/checkpoint-40").exists() and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert not Path("killed").exists()
    assert main([*arguments, "--seed=1", "--output=killed"]) == 2

    assert "Resuming from step" in run(COMMAND, *arguments, "--output=killed").stdout
    run(COMMAND, *arguments, "--output=whole")
    assert weights("killed") == weights("whole") != weights("base")


def test_two_processes_train_one_model():
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    gates = [f"--gate={gate}" for gate in GATES]
    arguments = ["--no-python", COMMAND, *ROBUST, "--output=tuned", "--save-every=100", *gates]
    result = run(sys.executable, *launch, *arguments)
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("Before and after") == 1
    assert json.loads(Path("tuned/hatecheck.json").read_text())["training"]["processes"] == 2


def test_a_model_is_never_overwritten(capsys):
    arguments = [*ROBUST, "--sentences-per-term=6", "--output=tuned"]
    main([*arguments, "--validation-only"])
    printed, first = capsys.readouterr().out, weights("tuned")
    assert "accuracy(set=twin)" in printed
    assert not re.search("set=ets|held-out", printed)

    Path("tuned/README.md").write_text("Mine.")
    main(arguments)
    assert "set=ets" in capsys.readouterr().out
    page = Path("tuned/report.html").read_text()
    main([*arguments, "--validation-only"])
    assert Path("tuned/report.html").read_text() == page
    for other in (["--seed=1"], ["--output=base"], ["--output=corpus.csv"]):
        assert main([*arguments, *other]) == 2
        assert "is never overwritten" in capsys.readouterr().err
    assert (weights("tuned"), Path("tuned/README.md").read_text()) == (first, "Mine.")


def test_a_presets_repairs_are_saved_with_the_model():
    from tests.support.checkpoints import bert

    def renamed(state):
        return {key.replace("bert.pooler", "bert_pooler"): value for key, value in state.items()}

    shutil.rmtree("base")
    bert(Path("base"), 2, lower_case=False, edit=renamed)
    table = '[tool.hatecheck.models.old]\nspec = "./base"\npreset = "hatexplain"\n'
    Path("pyproject.toml").write_text(table)
    main([*on("old", PAPER), "--epochs=1", "--learning-rate=1e-9", "--output=tuned"])
    texts = ["Capital Letters", "small ones"]
    first = load_model("./base", preset="hatexplain").score(texts)
    assert load_model("./tuned").score(texts) == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model=keywords"], "names several"),
        (["--data=absent.csv"], "no such file"),
        (["--teach=absent.csv"], "absent.csv"),
        (["--gate=fnr(set=nope) <= 1"], "set=nope"),
        (["--recipe=paper", "--teach=emerging"], "teaches no terms"),
        (["--output=corpus.csv/inside"], "Cannot write"),
        (["--seed=-1"], "The seed must be"),
    ],
)
def test_bad_input_is_refused_before_training(capsys, options, message):
    assert main([*BASE, "--output=tuned", *options]) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().glob("tuned*"))


def test_a_model_without_weights_is_refused(capsys):
    assert main([*on("keywords", BASE), "--output=tuned"]) == 2
    assert "has no weights to train" in capsys.readouterr().err


def test_too_little_room_for_checkpoints_is_found_before_training(monkeypatch, capsys):
    usage = shutil.disk_usage(".")._replace(free=3 * len(weights("base")))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert main([*PAPER, "--epochs=1", "--save-every=5", "--output=tuned"]) == 2
    assert "MB are free" in capsys.readouterr().err
    assert not list(Path().glob("tuned*/checkpoint-*"))
    assert main([*PAPER, "--epochs=1", "--output=tuned"]) != 2


def test_two_runs_cannot_share_an_output(tmp_path):
    first, second = (folder.claimed(tmp_path / "tuned", "plan") for _ in range(2))
    with first, pytest.raises(HatecheckError, match="Another run"), second:
        pass


def test_a_record_from_a_later_release_or_a_damaged_one_is_named():
    path = Path("base/hatecheck.json")
    path.write_text(json.dumps({"format": 1, "threshold": 0.3, "added later": True}))
    assert load_model("./base").threshold == 0.3
    for content, message in (('{"format": 2}', "Upgrade"), ('{"format": 1, "thr', "is damaged")):
        path.write_text(content)
        with pytest.raises(HatecheckError, match=message):
            load_model("./base")
