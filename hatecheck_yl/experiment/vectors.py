"""Word vectors: trained by gensim with the paper's settings, or read from a file."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec  # type: ignore[import-untyped]
from gensim.models.callbacks import CallbackAny2Vec  # type: ignore[import-untyped]

from hatecheck_yl.corpus.unlabelled import TextColumn, read_texts
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.experiment.sets import Sets
from hatecheck_yl.models.pipeline import Array, prepare, split_words
from hatecheck_yl.progress import progress_bar
from hatecheck_yl.suites.overlap import key_of

# The paper gives all but the last, which is from its authors' code.
WIDTH, WINDOW, EPOCHS, MIN_COUNT = 300, 7, 16, 4


class Vectors:
    """Only the words that a prepared text can hold."""

    def __init__(self, keyed: KeyedVectors) -> None:
        # Not index_to_key, where a repeated word leaves a gap.
        usable = [
            at for word, at in keyed.key_to_index.items() if split_words(word.lower()) == [word]
        ]
        self.words: list[str] = [keyed.index_to_key[at] for at in usable]
        self.table: Array = keyed.vectors[usable]
        self._rows = {word: at for at, word in enumerate(self.words)}

    def means(self, texts: Sequence[str]) -> Array:
        """The mean vector of each text's known words, or zeros."""
        means = np.zeros((len(texts), self.table.shape[1]))
        for mean, text in zip(means, texts, strict=True):
            if rows := [self._rows[word] for word in split_words(text) if word in self._rows]:
                mean[:] = self.table[rows].mean(axis=0)
        return means


def train_vectors(texts: Iterable[str], seed: int, *, show_progress: bool) -> KeyedVectors:
    """On one thread: with more, the same seed gives other vectors each time."""
    model = Word2Vec(
        vector_size=WIDTH, window=WINDOW, epochs=EPOCHS, min_count=MIN_COUNT, seed=seed, workers=1
    )
    # From a file, gensim runs without Python in its loop, and memory does not grow with the texts.
    with tempfile.TemporaryDirectory(prefix="hatecheck-") as folder:
        with (path := Path(folder, "words.txt")).open("w", encoding="utf-8") as stream:
            stream.writelines(f"{' '.join(split_words(text))}\n" for text in texts)
        model.build_vocab(corpus_file=str(path))
        if not len(model.wv):
            raise HatecheckError(
                f"No word occurs {MIN_COUNT} times, so Word2Vec cannot learn. Give more messages."
            )
        with progress_bar("Training Word2Vec", EPOCHS, "epochs") as bar:
            model.train(
                corpus_file=str(path),
                total_words=model.corpus_total_words,
                epochs=EPOCHS,
                callbacks=[_EachEpoch(bar.update)] * show_progress,
            )
    return model.wv


class _EachEpoch(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, action: Callable[[], object]) -> None:
        self._action = action

    def on_epoch_end(self, _: Word2Vec) -> None:
        self._action()


def corpus_texts(files: Sequence[Path], column: TextColumn, sets: Sets) -> Iterator[str]:
    """The prepared messages of unlabelled files, less those that are tested on."""
    with progress_bar("Reading the larger corpus", None, "texts") as bar:
        for _, message in (row for path in files for row in read_texts(path, column)):
            text = prepare(message, sets.language, sets.normalised)
            if key_of(text) not in sets.held:
                yield text
            bar.update()


def read_vectors(path: Path) -> Vectors:
    """A file in word2vec's own format: binary if its name has `.bin`, or else text."""
    try:
        keyed = KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=".bin" in path.suffixes
        )
    except (OSError, EOFError, ValueError, MemoryError) as error:
        raise HatecheckError(
            f"{path} is not in word2vec's format: a line with the count and width of the vectors, "
            "and then a word and its vector a line. A binary file's name must end in .bin."
        ) from error
    vectors = Vectors(keyed)
    if not (vectors.words and np.isfinite(vectors.table).all()):
        raise HatecheckError(f"{path} has no lower-case words, or values that are not numbers.")
    return vectors


def write_vectors(path: Path, keyed: KeyedVectors) -> None:
    draft = path.with_suffix(".unfinished")
    keyed.save_word2vec_format(str(draft), binary=True)
    draft.replace(path)
