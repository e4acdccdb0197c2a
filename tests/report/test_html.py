import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatecheck_yl import evaluate, load_model, load_suite
from hatecheck_yl.analysis.gates import GateResult
from hatecheck_yl.analysis.results_file import save_results
from hatecheck_yl.analysis.sanity import Check
from hatecheck_yl.cli.main import main
from hatecheck_yl.report.html import breakdowns
from hatecheck_yl.report.html.findings import findings
from hatecheck_yl.report.html.numbers import percent, signed
from hatecheck_yl.report.html.page import html_report
from hatecheck_yl.report.html.sheet import sheets
from hatecheck_yl.report.html.verdict import verdict
from tests.support import reports
from tests.support.data import public
from tests.support.project import GOOD, OLD, SMALL
from tests.support.reports import payload, suite_of, words

SECRET = "meet me behind the gym"


@pytest.fixture(scope="module")
def results(youth):
    return evaluate([reports.new_model(), reports.old_model()], youth)


def titles(results, model=0):
    sheet = sheets(results.runs)[0]
    return [found.title for found in findings(sheet, model, None, breakdowns.templates(sheet))]


def gate(model, passed, notation="fnr <= 0.2", value=0.1):
    return GateResult(notation, model, passed, "youth", notation, value, value - 0.05, value + 0.05)


@pytest.mark.parametrize(
    ("gates", "checks", "title", "tone"),
    [
        ([], [], "Measured, not judged", "caution"),
        ([gate("new", True), gate("old", True)], [], "Clear to ship", "good"),
        ([gate("new", True)], [], "Clear to ship new", "good"),
        ([gate("new", True), gate("old", False)], [], "Do not ship old", "bad"),
        ([gate("new", False), gate("old", False)], [], "Do not ship", "bad"),
        ([gate("new", True)], [Check("new", "youth", False, "Random.")], "Do not ship new", "bad"),
        ([gate("new", True).without_evidence("Interrupted.")], [], "Do not ship new", "bad"),
    ],
)
def test_only_a_model_that_passed_gates_is_cleared(results, gates, checks, title, tone):
    found = verdict(replace(results, gates=tuple(gates), checks=tuple(checks)))
    assert (found.title, found.tone) == (title, tone)


def test_a_gate_reads_as_a_sentence_and_is_not_rounded_onto_its_limit(results):
    gates = (
        gate("new", True),
        gate("new", False, "fnr(set=ets, variation!=plain) <= 0.2", 0.20004),
        gate("new", False).without_evidence("The run was interrupted."),
        gate("new", True, "later_metric <= 0.2"),
    )
    text = words(html_report(replace(results, runs=results.runs[:1], gates=gates)))
    assert "Failed: Emerging slurs missed, when misspelt within noise of the limit" in text
    assert "20.004% needs ≤ 20%" in text
    assert "No evidence The run was interrupted." in text
    assert "Passed: later_metric <= 0.2" in text


def test_counts_agree_with_the_metrics(results):
    sheet = sheets(results.runs)[0]
    terms = {label: sheet.reveals.get(label, label) for label in sheet.labels["term"]}
    assert len(terms) == 30
    heat = breakdowns.heat_map(sheet)
    for run, groups in zip(results.runs, heat.grids, strict=True):
        for row in (row for group in groups for row in group.rows[::4]):
            for variation, cell in zip(heat.columns, row.cells, strict=True):
                found = run.metric(f"accuracy(term={terms[row.label]}, variation={variation})")
                assert (1 - cell.rate, cell.cases) == (pytest.approx(found.value), found.n)


def test_a_template_that_is_flagged_whatever_fills_it_is_named(results):
    found = breakdowns.templates(sheets(results.runs)[0])
    assert (found.tested, found.triggers) == (60, [1, 0])
    assert found.worst.rows[0].label == "Who invited the [term]?"


def test_findings_follow_the_data(results, youth):
    assert "Misspelling gets hate past it." in titles(results, 1)
    assert "It is blind to 10 of 20 slurs." in titles(results, 1)

    def knowing_sets(*names):
        known = {case.text for case in youth if case.tags["set"] in names}
        return evaluate(lambda texts: [float(text in known) for text in texts], youth)

    assert titles(knowing_sets())[0] == "It misses most slurs, new or old."
    assert titles(knowing_sets("rts"))[0].startswith("It misses emerging slurs more often")
    assert titles(knowing_sets("ets"))[0].startswith("It misses established slurs more often")
    assert titles(knowing_sets("ets", "rts")) == [
        "No clear gap between emerging and established slurs.",
        "Misspelling makes no clear difference.",
        "It flags none of the harmless cases.",
        "It got every case right.",
    ]


def test_the_worst_of_many_equal_groups_is_called_noise_and_a_real_one_is_not():
    def finding(seed, weak):
        rows = [(f"{seed} {i}", True, {"room": f"r{i % 40}"}) for i in range(2000)]
        scores = np.random.default_rng(seed).random(len(rows))
        scores[::40] *= not weak
        known = dict(zip((text for text, *_ in rows), scores, strict=True))
        found = evaluate(lambda texts: [known[text] for text in texts], suite_of(rows))
        return next(title for title in titles(found) if "room" in title)

    assert finding(0, weak=True) == "Its weakest room is “r0”."
    assert sum(finding(seed, False) != "No room clearly stands out." for seed in range(20)) <= 2


def test_models_that_scored_different_cases_line_up(results):
    new, old = results.runs
    parts = [
        replace(run, cases=run.cases[at::step].reset_index(drop=True), complete=False, sampled=True)
        for run, at, step in ((new, 0, 7), (old, 3, 5))
    ]
    page = html_report(replace(results, runs=tuple(parts)))
    assert "new on youth is a quick run" in words(page)
    suite = payload(page)["suites"][0]
    for run, model in zip(parts, suite["models"], strict=True):
        scores = {i: s for i, s in zip(suite["id"], model["scores"], strict=True) if s is not None}
        expected = dict(zip(run.cases["id"], run.cases["score"], strict=True))
        assert scores == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("part", ["-plain$", "^ots-", "^ets-.*-leet$", "^rts-b.*-t0419818-swap"])
def test_a_filtered_run_is_reported_as_incomplete(results, part):
    cases = results.runs[0].cases
    cases = cases[cases["id"].str.contains(part)].reset_index(drop=True)
    run = replace(results.runs[0], cases=cases, complete=False)
    text = words(html_report(replace(results, runs=(run,))))
    assert f"its figures cover only {len(cases):,} of 10,800 cases" in text


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.text(min_size=1, max_size=8),
            st.booleans(),
            st.dictionaries(
                st.sampled_from(["set", "term", "target", "variation", "template", "number"]),
                st.sampled_from(["ets", "rts", "ots", "plain", "singular", "plural", "*", "<i>"]),
            ),
        ),
        min_size=1,
        max_size=30,
    )
)
def test_any_suite_gets_a_report_that_holds_its_texts(rows):
    model = load_model(lambda texts: [reports.noise(text) for text in texts])
    earlier = evaluate(reports.old_model(), suite_of(rows))
    page = html_report(evaluate([model, reports.old_model()], suite_of(rows), baseline=earlier))
    assert payload(page)["suites"][0]["text"] == [text for text, *_ in rows]
    assert not re.search(r"\bnan\b", words(page))


@given(st.floats(0, 1), st.integers(0, 1))
def test_rounding_never_claims_none_or_all(share, digits):
    assert (percent(share, digits) in {"0%", "0.0%"}) == (share == 0)
    assert (percent(share, digits) in {"100%", "100.0%"}) == (share == 1)


def test_a_small_bound_keeps_its_sign_visible():
    assert [signed(n, 0) for n in (-0.3, 0.04, 0.0)] == ["\N{MINUS SIGN}0.3", "+0.04", "0"]


def test_slurs_with_the_same_mask_stay_apart():
    rows = [(w, True, {"term": w, "word": s}) for w, s in (("zork", "cuck"), ("zink", "coon"))]
    labels = sheets(evaluate(reports.old_model(), suite_of(rows)).runs)[0].labels
    for shown in labels.values():
        assert len(set(shown)) == 2
        assert all(label[1:4] == "***" for label in shown)


def test_a_published_suite_gets_its_own_views():
    public("hatecheck")
    text = words(html_report(evaluate(reports.old_model(), "hatecheck")))
    for view in ("By functionality", "functionality by target", "Subgroup AUC", "weakest"):
        assert view in text
    assert "Youth Language Score" not in text


@pytest.fixture
def messages(tmp_path):
    lines = [f"{SECRET} {i} moron,{i % 2},user{i}x,{'ab'[i % 3 > 0]}" for i in range(12)]
    path = tmp_path / "messages.csv"
    path.write_text("\n".join(["text,label,author,room", *lines]))
    return path


def whole(page):
    return page + json.dumps(payload(page))


def test_own_messages_enter_the_file_only_on_request(messages, tmp_path):
    earlier = evaluate(reports.old_model(), messages)
    results = evaluate(reports.new_model(), messages, baseline=earlier)
    page = html_report(results)
    assert "6 newly broken" in words(page)
    assert not re.search(rf"{SECRET}|user\d+x", whole(page))
    assert [tag["name"] for tag in payload(page)["suites"][0]["tags"]] == ["room"]

    saved, output = tmp_path / "results.json", tmp_path / "out.html"
    save_results(results, saved)
    assert main(["report", str(saved), "--output", str(output)]) == 0
    assert SECRET not in whole(output.read_text("utf-8"))
    assert main(["report", str(saved), "--output", str(output), "--show-messages"]) == 0
    asked = html_report(evaluate(reports.new_model(), load_suite(messages, show_messages=True)))
    for page in (output.read_text("utf-8"), asked):
        assert payload(page)["suites"][0]["masked"][0] == f"{SECRET} 0 m***n"


def test_files_with_the_same_model_name_stand_side_by_side(messages, tmp_path):
    paths = [tmp_path / folder / "results.json" for folder in ("march", "april")]
    for path, model in zip(paths, (reports.old_model("m"), reports.new_model("m")), strict=True):
        save_results(evaluate(model, messages, gates="fnr <= 0.5"), path)
    output = tmp_path / "out.html"
    assert main(["report", *map(str, [*paths, paths[0]]), "--output", str(output)]) == 0
    page = output.read_text("utf-8")
    names = [model["name"] for model in payload(page)["suites"][0]["models"]]
    assert names == ["m (march/results.json)", "m (april/results.json)"]
    assert "Do not ship m (march/results.json) 1 of 2 gates" in words(page)
    assert str(tmp_path) not in page


def test_suites_that_share_only_a_name_stay_apart():
    sources = {
        name: evaluate(reports.old_model(name), suite_of([(name, True, {})])) for name in "ab"
    }
    assert [suite["text"] for suite in payload(html_report(sources))["suites"]] == [["a"], ["b"]]


def test_the_command_refuses_bad_input_and_overwrites_no_results(messages, tmp_path, capsys):
    saved = tmp_path / "results.json"
    save_results(evaluate(reports.old_model(), messages), saved)
    before = saved.read_bytes()
    assert main(["report", str(saved), "--output", str(saved)]) == 2
    assert main(["report", str(messages), "--output", str(tmp_path / "out.html")]) == 2
    assert "messages.csv is not a whole results file" in capsys.readouterr().err
    assert saved.read_bytes() == before
    assert not (tmp_path / "out.html").exists()


def test_pytest_and_compare_write_the_report(project):
    run = project.pytest(OLD, SMALL, "--hatecheck-json=old.json", "--hatecheck-html=old.html")
    run.stdout.fnmatch_lines(["Wrote *old.html"])
    text = words((project.path / "old.html").read_text("utf-8"))
    assert f"pytest {OLD} {SMALL}" in text
    project.pytest(GOOD, SMALL, "--hatecheck-json=new.json")
    assert project.command("compare", "old.json", "new.json", "--html", "new.html").ret == 0
    assert "80 fixed" in words((project.path / "new.html").read_text("utf-8"))
