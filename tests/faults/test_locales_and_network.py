"""Names that are not ASCII, in a locale that is; and a machine without a network."""

import codecs
import json
import shutil

import pytest

from hatecheck_yl import HatecheckError, load_results, load_suite
from hatecheck_yl.corpus import downloads
from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.files import to_json
from tests.support.faults import ASCII_LOCALE, COMMAND, PYTEST, closed_port, run
from tests.support.project import SMALL
from tests.support.training import learner

FOLDER = "dé 蠢 [x]"


@pytest.mark.parametrize("locale", [{"LC_ALL": "C.UTF-8"}, ASCII_LOCALE], ids=["utf-8", "ascii"])
def test_names_with_spaces_and_other_scripts_reach_every_output(project, locale):
    project.write(f"{FOLDER}/wörter.csv", "term,target\nblörg,gäng\n蠢货货,gäng\n")
    project.write(
        "süite.toml", f'extends = "small.toml"\nsets.ets.lexicons = ["{FOLDER}/wörter.csv"]'
    )
    project.write("pyproject.toml", '[tool.hatecheck]\nsuites = ["süite.toml"]')
    model = f"keywords:{FOLDER}/wörter.csv"
    outputs = (f"--hatecheck-{kind}={FOLDER}/é.{kind}" for kind in ("json", "html", "markdown"))
    gate = "--hatecheck-gate=fnr(target=gäng, variation=plain) <= 0"
    run(*PYTEST, f"--model={model}", gate, *outputs, env=locale)
    results = load_results(f"{FOLDER}/é.json")
    assert (results.run().model.name, results.run().suite.name) == (model, "süite")
    assert [gate.passed for gate in results.gates] == [True]
    assert "süite" in (project.path / FOLDER / "é.markdown").read_text("utf-8")
    assert run(*COMMAND, "report", f"{FOLDER}/é.json", "--output=ü.html", env=locale) == (
        0,
        "Wrote ü.html\n",
    )
    assert "é.json" in (project.path / "ü.html").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [("probe", f"--model=./{FOLDER}", "--model-label=1"), ("cases", f"{FOLDER}/a.parquet")],
)
def test_a_path_that_a_library_cannot_take_names_the_way_out(project, arguments):
    project.write(f"{FOLDER}/config.json", "{}")
    project.write(f"{FOLDER}/a.parquet", "")
    code, said = run(*COMMAND, *arguments, env=ASCII_LOCALE)
    assert code == 2
    assert "PYTHONUTF8=1" in said


def test_an_undecodable_name_changes_nothing_else_in_json():
    value = {"name": "caf\udce9 \udcc3\udca9", "text": 'a "NaN"', "low": float("nan")}
    assert json.loads(to_json(value)) == {"name": "caf\ufffd é", "text": 'a "NaN"', "low": None}


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_an_export_tells_excel_its_encoding_and_reads_back_even_when_joined(tmp_path, name):
    path = tmp_path / name
    write_table(path, ["text", "label"], [["çöp 蠢", 1]])
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    path.write_bytes(path.read_bytes() * 2)
    assert [case.text for case in load_suite(path)] == ["çöp 蠢"] * 2


@pytest.fixture
def offline(project):
    hub = {"HF_ENDPOINT": closed_port(), "HF_HOME": "hub", "HF_HUB_OFFLINE": "0"}
    return lambda: run(*PYTEST, "--model=org/tiny", SMALL, "--hatecheck-json=r.json", env=hub)


def cached_snapshot(project):
    project.write("hub/hub/models--org--tiny/refs/main", commit := "a" * 40)
    labels = {"id2label": {"0": "nothate", "1": "hate"}}
    path = f"hub/hub/models--org--tiny/snapshots/{commit}/config.json"
    return project.write(path, json.dumps(labels)).parent


@pytest.mark.parametrize("has_config", [False, True])
def test_a_model_that_is_not_cached_fails_without_a_wait(project, offline, has_config):
    if has_config:
        cached_snapshot(project)
    code, said = offline()
    assert code == 4
    assert "the hub is out of reach" in said
    assert "Retrying" not in said


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """Made before `project`, which unloads what a test imports; torch cannot load twice."""
    return learner(tmp_path_factory.mktemp("weights"))


def test_a_cached_model_runs_without_a_wait(weights, project, offline):
    shutil.copytree(weights, cached_snapshot(project), dirs_exist_ok=True)
    assert "Retrying" not in offline()[1]
    assert load_results("r.json").run().complete


def test_public_data_that_cannot_be_fetched_names_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "HOST", closed_port())
    monkeypatch.setenv("HATECHECK_DATA_DIR", str(tmp_path))
    with pytest.raises(HatecheckError, match=r"Cannot download.*HATECHECK_DATA_DIR"):
        load_suite("hatecheck")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))
