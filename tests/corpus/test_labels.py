import pytest

from hatecheck_yl.corpus.labels import label_name, plain_meaning


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [("1.000000e+00", True), ("0e+00", False), ("1e+01", None), ("Clean", False), ("Abuse", True)],
)
def test_what_a_label_means(cell, meaning):
    assert plain_meaning(label_name(cell)) is meaning
