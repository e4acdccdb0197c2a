"""Gates as people mistype them, and verdicts against a count by hand."""

import zlib
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hatecheck_yl import Case, HatecheckError, Suite, evaluate
from hatecheck_yl.analysis.notation import Condition, Gate, Metric, parse_gate

gaps = st.sampled_from(["", " ", "  ", "\t", "\n", "\xa0"])
values = st.text(st.characters(codec="utf-8", exclude_characters='"'), max_size=8)
conditions = st.builds(
    Condition,
    st.sampled_from(["set", "term_id", "größe"]),
    values.filter(lambda value: value != "*"),
    st.booleans(),
)


@st.composite
def typed_gates(draw):
    """A gate, and one of the ways to type it."""
    wrappers = draw(st.sampled_from([(), ("abs",), ("delta",), ("abs", "delta")]))
    chosen = draw(st.lists(conditions, max_size=3))
    comparison = draw(st.sampled_from(["<=", ">="]))
    thousandths = draw(st.integers(-2000, 2000))
    words = [word for wrapper in wrappers for word in (wrapper.title(), "(")] + ["FNR", "("]
    for condition in chosen:
        operator = "!=" if condition.negated else draw(st.sampled_from(["=", "=="]))
        is_bare = condition.value.isalnum() and draw(st.booleans())
        words += [condition.tag, operator, condition.value if is_bare else f'"{condition.value}"']
        words.append(",")
    spellings = [f"{thousandths / 1000}", f"{thousandths / 10:+} %", f"{thousandths}e-3"]
    words += [*")" * (len(wrappers) + 1), comparison, draw(st.sampled_from(spellings))]
    gate = Gate(Metric("fnr", tuple(chosen), wrappers), comparison, thousandths / 1000)
    return gate, "".join(word + draw(gaps) for word in words)


@given(typed_gates())
def test_every_way_to_type_a_gate_means_that_gate(typed):
    gate, text = typed
    assert parse_gate(text) == gate == parse_gate(str(gate))


@st.composite
def slips(draw):
    text = draw(typed_gates())[1]
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        junk = st.text("()=,*!'\" .%-<>e09\\", max_size=3) | st.characters() | st.just("9" * 400)
        text = text[:at] + draw(junk) + text[at + draw(st.integers(0, 2)) :]
    return text


@given(slips())
@example("fnr <= " + "9" * 400)
@example("fnr <= 1.000000000001")
def test_a_slip_gives_a_message_or_a_gate_that_is_stored_as_it_was_judged(text):
    try:
        gate = parse_gate(text)
    except HatecheckError:
        return
    if abs(gate.limit) <= 2:
        assert parse_gate(str(gate)) == gate
    else:
        with pytest.raises(HatecheckError):
            evaluate(scores, Suite("s", CASES), gates=text)


TAGS = {"room": ["a", "b c", "d,(e)"], "lang": ["en", "tr"]}
CASES = tuple(
    Case(f"c{at}", f"text {at}", at % 5 < 3, {t: v[at % len(v)] for t, v in TAGS.items()}, "")
    for at in range(14)
)
known_conditions = st.sampled_from(list(TAGS)).flatmap(
    lambda tag: st.builds(Condition, st.just(tag), st.sampled_from(TAGS[tag]), st.booleans())
)


def scores(texts):
    return [zlib.crc32(text.encode()) % 11 / 10 for text in texts]


@settings(max_examples=settings().max_examples // 2)
@given(
    st.sampled_from(["fnr", "fpr", "accuracy"]),
    st.lists(known_conditions, max_size=2, unique_by=lambda condition: condition.tag),
    st.sampled_from(["<=", ">="]),
    st.integers(0, 8),
)
def test_a_verdict_is_that_of_counting_and_an_empty_slice_has_none(name, chosen, sign, eighths):
    labels = {"fnr": {True}, "fpr": {False}, "accuracy": {True, False}}[name]
    counted = [
        ((scores([case.text])[0] >= 0.5) == case.hateful) == (name == "accuracy")
        for case in CASES
        if case.hateful in labels
        and all((case.tags[c.tag] == c.value) != c.negated for c in chosen)
    ]
    excess = 8 * sum(counted) - eighths * len(counted)
    expected = (excess <= 0 if sign == "<=" else excess >= 0) if counted else None
    gate, passed = Gate(Metric(name, tuple(chosen)), sign, eighths / 8), None
    with suppress(HatecheckError):
        passed = evaluate(scores, Suite("s", CASES), gates=str(gate)).gates[0].passed
    assert passed == expected
