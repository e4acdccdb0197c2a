"""Marking the terms that a model was fine-tuned on."""

from collections.abc import Iterator
from dataclasses import replace

from hatecheck_yl.analysis.run import Run
from hatecheck_yl.analysis.slices import tag_values
from hatecheck_yl.errors import listing

NO_EVIDENCE = "A gain on taught terms is no evidence about next year's slang."

_MOST_NAMED = 24


def taught_terms(run: Run) -> list[str]:
    """The run's terms that its model was taught."""
    taught = set(run.model.taught)
    return [term for term in tag_values(run.cases, "term") if term.casefold() in taught]


def by_teaching(run: Run) -> Iterator[tuple[str, Run]]:
    """The run's hateful cases with a taught term, and those with another, where it has such."""
    if not run.model.taught or "term" not in run.cases:
        return
    has_term = run.cases["hateful"] & run.cases["term"].notna()
    is_taught = run.cases["term"].isin(taught_terms(run))
    for name, chosen in (("taught", is_taught), ("untaught", ~is_taught)):
        if len(cases := run.cases[has_term & chosen]):
            yield name, replace(run, cases=cases.reset_index(drop=True))


def taught_note(run: Run) -> str | None:
    """What a reader must know before trusting a fine-tuned model's figures on this suite."""
    if not (terms := taught_terms(run)):
        return None
    rates = {
        name: f"{part.metric('fnr').value:.1%} of the cases of "
        f"{part.cases['term'].nunique()} {name} terms"
        for name, part in by_teaching(run)
    }
    missed = f" It misses {' and '.join(rates.values())}." if rates else ""
    if "untaught" not in rates:
        missed += " The suite has no untaught term."
    names = listing((run.shown("term", term) for term in terms), _MOST_NAMED)
    return (
        f"Fine-tuning taught {run.model.name} these terms of the suite {run.suite.name}: "
        f"{names}.{missed} {NO_EVIDENCE}"
    )
