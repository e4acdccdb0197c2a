"""`hatecheck-yl experiment` on made-up messages, with real gensim and a tiny real encoder."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from hatecheck_yl import load_model
from hatecheck_yl.cli.main import main
from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.labelled import AUGMENTED_COLUMNS
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.experiment import experiment, training
from hatecheck_yl.experiment.store import Slot
from hatecheck_yl.files import locked
from hatecheck_yl.models.cache import cache_folder
from hatecheck_yl.models.encoder import Encoder
from tests.support.training import learner, messages, write_corpus

ROWS = [(text, int(hateful)) for text, hateful in messages(520)]
TRAIN, TEST = ROWS[:300], ROWS[400:]
ADDED = [row for row in ROWS[300:400] if row[1]]
BASE = ["experiment", "--data=train.csv", "--test=test.csv", "--output=out", "--jobs=1"]
WORDS = [*BASE, "--pipeline=word2vec-svm", "--seed=0"]
SVM = [*BASE, "--pipeline=bert-svm", "--encoder=./encoder"]
NETWORK = [*BASE, "--pipeline=bert-cnn-bilstm", "--encoder=./encoder", "--seed=0", "--epochs=3"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Not pytester's, which unloads the modules that a test imported, as torch cannot bear."""
    monkeypatch.chdir(tmp_path)
    for name, rows in (("train", TRAIN), ("test", TEST), ("more", TRAIN + ADDED)):
        write_corpus(Path(f"{name}.csv"), rows)
    learner(Path("encoder"))


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches the encoder."""
    texts, batches = [], Encoder.batches

    def noting(self, asked):
        for batch, states in batches(self, asked):
            yield batch, states
            texts.extend(batch)

    monkeypatch.setattr(Encoder, "batches", noting)
    return texts


def figures():
    entries = json.loads(Path("out/figures.json").read_text())["figures"]
    return {(entry["pipeline"], entry["training"]): entry for entry in entries}


def provenance(folder):
    return json.loads(Path("out", folder, "pipeline.json").read_text())["training"]


def weights(folder):
    return Path(folder, "weights.safetensors").read_bytes()


def test_the_tables_hold_the_figures_of_the_saved_pipelines(capsys):
    options = ["--augmented=more.csv", "--encoder=./encoder", "--vector-corpus=more.csv"]
    assert main([*BASE, *options, "--seed", "0", "1", "--learning-rate=0.005", "--epochs=5"]) == 0
    assert len(figures()) == 4 * 3
    texts, truth = zip(*TEST, strict=True)
    for entry in figures().values():
        for at, folder in enumerate(entry["folders"]):
            scores = load_model(Path("out", folder), cache=False).score(texts)
            flagged = [score >= 0.5 for score in scores]
            assert [entry[name][at] for name in ("recall", "macro_recall", "macro_f1")] == [
                pytest.approx(recall_score(truth, flagged)),
                pytest.approx(recall_score(truth, flagged, average="macro")),
                pytest.approx(f1_score(truth, flagged, average="macro")),
            ]
            assert entry["auc"][at] == pytest.approx(roc_auc_score(truth, scores), abs=0.005)
    for pipeline in ("bert-svm", "bert-cnn-bilstm"):
        assert min(figures()[pipeline, "more"]["macro_f1"]) > 0.95
    assert re.search(r"word2vec-svm +baseline\+weights +[\d.]+ ± ", capsys.readouterr().out)
    assert "| bert-svm | more | baseline+weights |" in Path("out/tables.md").read_text()
    kinds = {path.suffix for path in Path("out").glob("*/**/*.*")}
    assert kinds == {".json", ".safetensors", ".txt"}


def test_features_are_computed_once_a_text_and_anew_for_other_weights(encoded):
    assert main([*NETWORK, "--epochs=1"]) == 0
    assert len(encoded) == len(set(encoded)) == len(TRAIN + TEST)
    encoded.clear()
    assert main([*SVM, "--augmented=more.csv", "--output=other"]) == 0
    assert sorted(encoded) == sorted(text.lower() for text, _ in ADDED)
    encoded.clear()
    learner(Path("encoder"), initializer_range=0.1)
    assert main([*SVM, "--output=third"]) == 0
    assert len(encoded) == len(TRAIN + TEST)
    assert not any(b"vermin" in path.read_bytes() for path in cache_folder().rglob("*.*"))


def test_the_network_gets_token_states_after_a_run_that_kept_only_means():
    assert main(SVM) == 0
    assert main([*NETWORK, "--epochs=1"]) == 0


def test_a_changed_byte_in_the_features_is_an_error_and_never_a_figure(capsys):
    assert main(SVM) == 0
    for path in (cache_folder() / "features").glob("*.sqlite"):
        data = bytearray(path.read_bytes())
        data[-10] ^= 1
        path.write_bytes(data)
    assert main([*SVM, "--output=again"]) == 2
    assert "Delete that file" in capsys.readouterr().err


def test_an_interrupted_run_ends_as_an_unbroken_one_does(monkeypatch, capsys):
    assert main([*NETWORK, "--output=unbroken"]) == 0
    epochs, batches = [], training.epoch_batches

    def interrupted(*arguments):
        epochs.append(1)
        if len(epochs) == 5:
            raise KeyboardInterrupt
        return batches(*arguments)

    monkeypatch.setattr(training, "epoch_batches", interrupted)
    assert main(NETWORK) == 130
    assert main(NETWORK) == 0
    assert len(epochs) == 2 * 3 + 1
    assert "1 of 2 pipelines are already trained" in capsys.readouterr().err
    folder = "bert-cnn-bilstm/baseline+weights/seed-0"
    assert weights(f"out/{folder}") == weights(f"unbroken/{folder}")
    assert not list(Path("out").rglob("*.pt"))
    facts = provenance(folder)
    recalls = facts["validation_macro_recall"]
    assert recalls[facts["epoch"] - 1] == max(recalls)


def test_a_seed_decides_the_vectors_whatever_the_number_of_processes():
    assert main([*WORDS, "--seed=1"]) == 0
    assert main([*WORDS, "--seed=1", "--jobs=2", "--output=two"]) == 0
    first, second, parallel = (
        weights(f"{output}/word2vec-svm/baseline/seed-{seed}")
        for output, seed in (("out", 0), ("out", 1), ("two", 1))
    )
    assert first != second == parallel


def test_nothing_that_is_tested_on_is_trained_on(capsys):
    leaked = [(f"@someone {text.upper()}!!", label) for text, label in TEST]
    write_corpus(Path("leaky.csv"), TRAIN + leaked)
    write_corpus(Path("test.csv"), [*TEST, ("zebra crossing", 0)])
    Path("chat.txt").write_text("Zebra crossing!\n" * 9 + "\n".join(text for text, _ in TRAIN))
    options = ["--augmented=leaky.csv", "--pipeline=word2vec-large-svm", "--vector-corpus=chat.txt"]
    assert main([*WORDS, *options]) == 0
    assert f"leaky: left out {len(TEST)} that are test" in capsys.readouterr().out
    assert weights("out/word2vec-svm/leaky/seed-0") == weights("out/word2vec-svm/baseline/seed-0")
    words = Path("out/word2vec-large-svm/baseline/words.txt").read_text().split()
    assert "vermin" in words
    assert "zebra" not in words


def test_reading_options_hold_for_own_files_and_not_for_those_of_augment(capsys):
    def own(name, rows, hate):
        labels = [hate[at % len(hate)] if row[1] else "NOT" for at, row in enumerate(rows)]
        with Path(name).open("w", newline="") as stream:
            cells = zip(labels, (text for text, _ in rows), strict=True)
            csv.writer(stream, delimiter=";").writerows([("task a", "said"), *cells])

    own("train.csv", TRAIN, ["OFF", "OFF", "THREAT"])
    own("test.csv", TEST, ["OFF"])
    rows = [
        (text, ["harmless", "offensive"][label], "data", "", "")
        for text, label in TRAIN[1:] + ADDED
    ]
    write_table(Path("loose.csv"), AUGMENTED_COLUMNS, rows)
    options = ["--text-column=said", "--label-column=task a", "--augmented=loose.csv", "--hate=OFF"]
    assert main([*WORDS, *options, "--hate=THREAT"]) == 0
    assert provenance("word2vec-svm/baseline/seed-0")["hateful"] == 75
    assert provenance("word2vec-svm/loose/seed-0")["hateful"] == 74 + len(ADDED)
    assert "loose: lacks 1 of the baseline's messages" in capsys.readouterr().out
    assert main([*WORDS, *options, "--hate=TREAT"]) == 2
    assert "No message has the label 'treat'" in capsys.readouterr().err


def test_a_test_set_with_labels_from_patterns_is_pointed_out(capsys):
    rows = [(text, label, ["data", "pattern"][label], "", "") for text, label in TEST]
    write_table(Path("test.csv"), AUGMENTED_COLUMNS, rows)
    assert main(WORDS) == 0
    assert "test: augment added 30 of these" in capsys.readouterr().out


def test_messages_are_quoted_only_on_request_and_masked(capsys):
    write_corpus(Path("test.csv"), [*TEST, ("@tam_42 a quiet faggot \x1b[2J orospu walks", 1)])
    assert main([*SVM, "--language=tr"]) == 0
    assert "walks" not in "".join(capsys.readouterr())
    assert main([*SVM, "--language=tr", "--examples=2"]) == 0
    assert re.search(
        r"missed +0\.\d\d +a quiet f\*{4}t \[2j o\*{4}u walks", capsys.readouterr().out
    )
    assert not any(b"walks" in path.read_bytes() for path in Path("out").rglob("*.*"))


def test_a_normalised_pipeline_normalises_what_it_scores():
    rows = [(text.replace("vermin", "çirkin"), label) for text, label in TRAIN]
    write_corpus(Path("train.csv"), rows)
    assert main([*WORDS, "--language=tr", "--normalise"]) == 0
    plain, normalised = (
        load_model(f"./out/word2vec-svm/{name}/seed-0").score(["ÇİRKİN", "cirkinnnn"])
        for name in ("baseline", "baseline+normalised")
    )
    assert plain[0] != plain[1]
    assert normalised[0] == normalised[1]


@pytest.mark.parametrize("ending", ["", " "])
def test_ready_made_vectors(ending):
    lines = ["5 2", "vermin 9 0", "subhuman 9 0", "filth 9 0", "she 0 1", "New_York 1 1"]
    Path("vectors.vec").write_text("".join(f"{line}{ending}\n" for line in lines))
    assert main([*BASE, "--pipeline=word2vec-large-svm", "--vectors=vectors.vec"]) == 0
    assert figures()["word2vec-large-svm", "baseline"]["macro_f1"] == [1]
    assert "New_York" not in Path("out/word2vec-large-svm/baseline/words.txt").read_text()


def test_the_score_cache_follows_the_weights_and_an_encoder_must_not_change():
    assert main(SVM) == 0
    texts = ["Those vermin.", "THOSE VERMIN.", "", "She drew."]
    plain = load_model("./out/bert-svm/baseline").score(texts)
    again = load_model("./out/bert-svm/baseline")
    assert (again.score(texts), again.cached) == (plain, len(texts))
    assert plain[0] == plain[1] > 0.5 > plain[3]
    shutil.copy("out/bert-svm/baseline+weights/weights.safetensors", "out/bert-svm/baseline")
    assert load_model("./out/bert-svm/baseline").score(texts) != plain
    with pytest.raises(HatecheckError, match=r"holds pipelines. Name one, such as out/bert-svm/"):
        load_model("./out")
    learner(Path("encoder"), initializer_range=0.1)
    with pytest.raises(HatecheckError, match=r"is not in .*encoder, or has changed"):
        load_model("./out/bert-svm/baseline")


def test_an_output_grows_but_is_never_overwritten(capsys):
    assert main(WORDS) == 0
    first = weights("out/word2vec-svm/baseline/seed-0")
    assert main([*WORDS, "--augmented=more.csv"]) == 0
    assert "2 of 3 pipelines are already trained" in capsys.readouterr().err
    write_corpus(Path("train.csv"), TRAIN[1:])
    assert main(WORDS) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert weights("out/word2vec-svm/baseline/seed-0") == first
    with locked(Path("busy")):
        assert main([*WORDS, "--output=busy"]) == 2
    assert "Another run" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*WORDS, "--output=encoder"], "exists and is no experiment's"),
        ([*WORDS, "--output=train.csv"], "exists and is no experiment's"),
        ([*WORDS, "--test=train.csv"], "'baseline' has 0 hateful and 0 harmless"),
        ([*WORDS, "--test=missing.csv"], "Cannot read missing.csv"),
        ([*WORDS, "--augmented", "more.csv", "encoder/MORE.tsv"], "'more' is taken"),
        ([*WORDS, "--normalise"], "--normalise is for Turkish"),
        ([*WORDS, "--seed=-1"], "--seed must be from 0"),
        ([*WORDS, "--epochs=3"], "are for bert-cnn-bilstm"),
        ([*WORDS, "--pipeline=word2vec-large-svm"], "needs a --vector-corpus"),
        ([*BASE, "--pipeline=word2vec-large-svm", "--vectors=train.csv"], "word2vec's format"),
        ([*NETWORK, "--learning-rate=nan"], "--learning-rate must be above 0"),
        ([*SVM, "--encoder=bert"], "Unknown encoder 'bert'"),
        ([*SVM, "--encoder=."], "no config.json"),
    ],
)
def test_refusals(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().rglob("pipeline.json"))


def test_a_test_set_without_texts_of_one_kind_is_refused(capsys):
    write_corpus(Path("test.csv"), [("", 1), ("She drew.", 0)])
    assert main(WORDS) == 2
    assert "test.csv: hateful and harmless messages are both needed" in capsys.readouterr().err


def test_test_messages_never_choose_the_epoch(capsys):
    assert main([*NETWORK, "--validation=test.csv"]) == 2
    assert "Without the test messages" in capsys.readouterr().err
    write_corpus(Path("mixed.csv"), [*ROWS[300:400], *TEST[:7]])
    assert main([*WORDS, "--validation=mixed.csv"]) == 0
    assert "validation: left out 7 " in capsys.readouterr().out


def test_vectors_may_repeat_a_word_but_must_fit_the_messages(capsys):
    larger = [*BASE, "--pipeline=word2vec-large-svm", "--vectors=own.vec"]
    Path("own.vec").write_text("3 2\nzzz 1 0\nzzz 1 1\nyyy 0 1\n")
    assert main(larger) == 2
    assert "Only 0% of the messages" in capsys.readouterr().err


def test_a_normalised_set_is_compared_with_its_plain_self():
    assert main([*WORDS, "--language=tr", "--normalise"]) == 0
    changes = json.loads(Path("out/figures.json").read_text())["changes"]
    assert ("baseline", "baseline+normalised") in {(c["against"], c["training"]) for c in changes}


def test_a_rerun_follows_an_encoder_that_moved(capsys):
    assert main(SVM) == 0
    Path("encoder").rename("moved")
    Path("moved/.DS_Store").write_text("icons")
    assert main([*SVM, "--encoder=./moved"]) == 0
    assert "already trained" in capsys.readouterr().err
    assert load_model("./out/bert-svm/baseline").score(["They sold one kite."])


def test_a_damaged_checkpoint_starts_again_and_a_changed_setting_is_named(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(Slot, "fill", Mock(side_effect=KeyboardInterrupt))
        assert main(NETWORK) == 130
    (checkpoint,) = Path("out").rglob("unfinished-*.pt")
    checkpoint.write_bytes(checkpoint.read_bytes()[:100])
    assert main(NETWORK) == 0
    assert "starts again" in capsys.readouterr().err
    assert provenance("bert-cnn-bilstm/baseline/seed-0")["hateful"] < 75 * 0.95
    assert main([*NETWORK, "--epochs=2"]) == 2
    assert "in its epochs" in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setattr(experiment, "find_spec", lambda name: None)
    assert main(WORDS) == 2
    assert "pip install gensim scikit-learn" in capsys.readouterr().err


def test_the_example_runs_as_written():
    shutil.copytree(Path(__file__).parents[2] / "examples/experiment", Path(), dirs_exist_ok=True)
    readme = Path("README.md").read_text()
    for line in re.findall(r"^(?:python|hatecheck-yl|pytest) .*", readme, re.MULTILINE):
        program, *arguments = shlex.split(line)
        command = [Path(sys.executable).with_name(program), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "Suite test: 600 cases" in done.stdout
    Path("trial").rename("out")
    plain, weighted, augmented = (
        figures()["word2vec-svm", name] for name in ("baseline", "baseline+weights", "augmented")
    )
    assert max(plain["recall"]) < 0.5 < min(weighted["recall"] + augmented["recall"])
    assert figures()["word2vec-large-svm", "baseline"]["recall"][0] > 0.5
