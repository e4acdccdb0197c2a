"""What there is to test with: suites, their cases and tags, models and metrics."""

import random
from collections.abc import Iterator, Sequence

from hatecheck_yl.analysis.metrics import METRICS
from hatecheck_yl.analysis.slices import case_table, is_general, tag_names, tag_values
from hatecheck_yl.corpus.masking import mask
from hatecheck_yl.errors import listing
from hatecheck_yl.models.presets import presets
from hatecheck_yl.models.services.presets import service_presets
from hatecheck_yl.report.blocks import Block, Line, Table
from hatecheck_yl.settings import Project
from hatecheck_yl.suites.load import builtin_suites, load_suite
from hatecheck_yl.suites.suite import Case, Suite

_MOST_VALUES = 200


def overview(project: Project) -> Iterator[Block]:
    yield _names("Suites", builtin_suites())
    models = {name: f"{p.repo} ({', '.join(p.hate)})" for name, p in presets().items()}
    yield _names("Presets", models | {"keywords": "a built-in list of established slurs"})
    yield _names("Services", service_presets())
    configured = {
        name: project.model_options(name).spec or "" for name in project.configured.models
    }
    yield _names(f"Models in {project.file}", configured)
    yield Line(f"Metrics: {', '.join(METRICS)}")
    names = dict.fromkeys(tag for case in load_suite() for tag in case.tags)
    yield Line(f"Tags of youth: {', '.join(names)}")
    yield Line("For a suite's tags and their values, run: hatecheck-yl list SUITE")


def tags(suite: Suite) -> Iterator[Block]:
    cases = case_table(suite.cases)
    hateful = cases["hateful"].sum()
    yield Line(f"Suite {suite.name}: {len(suite):,} cases, {hateful:,} of them hateful", "heading")
    yield from (Line(text) for text in (suite.description, suite.credit) if text)
    for tag in (tag for tag in tag_names(cases) if tag != "term_id"):
        values, legend = tag_values(cases, tag), suite.legend.get(tag, {})
        title = f"{tag} ({len(values):,})"
        if tag == "template" and legend:
            yield Table(title, ["", ""], list(legend.items()), labels=2)
        elif suite.private and not legend and not is_general(cases, tag):
            yield Line(f"{title}: not shown, since it may identify a message")
        else:
            shown = (legend.get(value) or mask(value) for value in values)
            yield Line(f"{title}: {listing(shown, _MOST_VALUES)}")


def preview(cases: Sequence[Case], limit: int) -> Iterator[Block]:
    """A sample, since a suite's first cases all share a term."""
    picks = sorted(random.Random(0).sample(range(len(cases)), max(0, min(limit, len(cases)))))
    rows = [
        [c.id, "hateful" if c.hateful else "harmless", c.masked]
        for c in (cases[at] for at in picks)
    ]
    yield Table(
        f"{len(rows):,} of {len(cases):,} cases, with slurs masked", ["", "", ""], rows, labels=3
    )


def _names(title: str, descriptions: dict[str, str]) -> Table:
    return Table(title, ["", ""], list(descriptions.items()), labels=2)
