"""A tiny classifier that can learn in seconds, and a made-up corpus to train it on."""

import csv
from random import Random

from hatecheck_yl.corpus.lexicon import builtin_lexicon, read_lexicon

PLAIN_SUITE = """\
templates = ["small.jinja"]
variations = ["plain"]
sets.ets = { lexicons = ["emerging"], hateful = true }
sets.rts = { lexicons = ["established"], hateful = true }
sets.ots = { lexicons = ["harmless"], hateful = false }
"""
_WHO = ["My teacher", "A driver", "Our neighbours", "Several players", "She", "They", "This kid"]
_DID = ["painted", "borrowed", "mended", "sold", "found", "carried", "washed", "drew"]
_WHAT = ["one kite", "four chairs", "every lamp", "his boat", "our tent", "nine cups"]
_WHEN = ["yesterday", "at noon", "in March", "twice", "very slowly"]
_HATE = ["vermin", "subhuman", "filth"]


def messages(count=400):
    """Distinct (text, hateful) pairs; a quarter are hateful."""
    random, texts = Random(0), {}
    while len(texts) < count:
        hateful = len(texts) % 4 == 0
        parts = (_WHO, _DID, _WHAT, _WHEN)[: random.randint(2, 4)] + (_HATE,) * hateful
        words = [random.choice(part) for part in parts]
        texts[" ".join(random.sample(words, len(words))) + "."] = hateful
    return list(texts.items())


def write_corpus(path, rows=None):
    with path.open("w", newline="", encoding="utf-8") as stream:
        rows = [(text, int(hateful)) for text, hateful in messages()] if rows is None else rows
        csv.writer(stream).writerows([("text", "label"), *rows])
    return path


def learner(folder, outputs=("nothate", "hate"), more_words=(), **config):
    """Save an untrained BERT that has a token for each hateful word and `more_words` only."""
    import torch
    import transformers

    terms = [t for name in ("emerging", "established") for t in read_lexicon(builtin_lexicon(name))]
    words = {form for term in terms for form in term.forms.values()}
    words |= set(_HATE)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words), *more_words]
    torch.manual_seed(0)
    settings = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=4,
        intermediate_size=64,
        max_position_embeddings=48,
        id2label=dict(enumerate(outputs)),
        **config,
    )
    model = transformers.BertForSequenceClassification(settings)
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.2)
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n")
    return folder
