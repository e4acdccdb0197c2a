import pytest

from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.labelled import Corpus, read_labelled
from hatecheck_yl.errors import HatecheckError


@pytest.mark.parametrize("name", ["own.csv", "own.tsv", "own.jsonl"])
def test_an_exported_table_reads_back_as_it_was_written(tmp_path, name):
    texts = ["=1 more time", "- a list", "'tis fine", "çok güzel"]
    write_table(tmp_path / name, ["text", "label"], zip(texts, [1, 0, 0, 1], strict=True))
    read = read_labelled(Corpus([tmp_path / name]))
    assert (read.texts, read.hateful) == (texts, [True, False, False, True])


def test_messages_taken_for_labels_are_not_quoted(tmp_path):
    rows = [("ask jane doe at 555 0100", 1), ("faggot", 0)]
    write_table(tmp_path / "own.csv", ["text", "label"], rows)
    with pytest.raises(HatecheckError) as caught:
        read_labelled(Corpus([tmp_path / "own.csv"], text_column="label", label_column="text"))
    assert str(caught.value).endswith("'(a sentence)' (1), 'f****t' (1).")
