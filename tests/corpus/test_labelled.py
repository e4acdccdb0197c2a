import pytest

from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.labelled import Corpus, read_labelled


@pytest.mark.parametrize("name", ["own.csv", "own.tsv", "own.jsonl"])
def test_an_exported_table_reads_back_as_it_was_written(tmp_path, name):
    texts = ["=1 more time", "- a list", "'tis fine", "çok güzel"]
    write_table(tmp_path / name, ["text", "label"], zip(texts, [1, 0, 0, 1], strict=True))
    read = read_labelled(Corpus([tmp_path / name]))
    assert (read.texts, read.hateful) == (texts, [True, False, False, True])
