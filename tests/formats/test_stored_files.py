"""Files as each released format wrote them. They must open, whole, for good: never edit one."""

import json
import shutil
from pathlib import Path

from hatecheck_yl import load_results, load_suite, save_results
from hatecheck_yl.mining.decisions import Decision, Decisions
from hatecheck_yl.models.record import Record, read_record

HERE = Path(__file__).parent


def test_results_format_1(tmp_path):
    results = load_results(HERE / "results-1.json")
    assert [(gate.gate, gate.passed) for gate in results.gates] == [
        ("delta(yls) <= 0", True),
        ("fnr <= 0.1", False),
    ]
    assert results.metric("delta(yls)").value == -2
    save_results(results, tmp_path / "again.json")
    stored, again = (
        json.loads(p.read_text()) for p in (HERE / "results-1.json", tmp_path / "again.json")
    )
    for key in ("model", "suite", "baseline", "complete", "cases"):
        assert again["runs"][0][key] == stored["runs"][0][key]


def test_decisions_format_1(tmp_path):
    path = Path(shutil.copy(HERE / "decisions-1.json", tmp_path))
    decisions = Decisions(path)
    assert decisions.get("snorbs") == Decision(
        "snorb", "slur", "moonlanders", "snorbs", "2027-01-02"
    )
    kinds = [decisions.get(term).decision for term in ("bog wimble", "moonlander", "gemüt")]
    assert kinds == ["slur", "identity", "harmless"]
    decisions.save([Decision("zib", "harmless")])
    stored, again = (json.loads(p.read_bytes()) for p in (HERE / "decisions-1.json", path))
    assert again["decisions"][:-1] == stored["decisions"]


def test_model_record_format_1():
    training = json.loads((HERE / "record-1/hatecheck.json").read_bytes())["training"]
    assert read_record(HERE / "record-1") == Record(
        format=1, labels=("hate",), threshold=0.62, taught=("snorb", "snorbs"), training=training
    )


def test_suite_files_and_lexicons_give_the_cases_that_baselines_hold():
    suite, forms = (load_suite(HERE / "suite-1" / name) for name in ("suite.toml", "forms.toml"))
    cases = {case.id: (case.text, case.hateful) for case in (*suite, *forms)}
    assert cases.items() >= {
        ("ets-s-4d14f5-t92c5354-dots", ("No S.N.O.R.B.S here.", True)),
        ("ets-u-1-t90b186a-space", ("A u l v e x joined.", True)),
        ("ets-u-1-t92c5354-plain", ("No ULVICES here.", True)),
        ("ets-u-1-tfccac4a-plain", ("Ich rede mit der ulvexer.", True)),
        ("jobs-gardener-t90b186a-plain", ("A gardener joined.", False)),
        ("case-m1", ("snorbs out", True)),
    }
    assert (suite.private, suite.credit) == (False, "Invented for this test")
    assert [suite.fingerprint[:16], forms.fingerprint[:16]] == [
        "cf7ce8cbf83dd465",
        "39103922e48d0f31",
    ]
