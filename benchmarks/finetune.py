"""Training speed against plain Trainer scripts, on the same examples and with the same batch size.

python benchmarks/finetune.py CORPUS [STEPS]

The examples are a sample of what the robust recipe makes of CORPUS for toxic-bert. Our time
includes tokenizing and noting the first model's outputs; no time includes loading the model.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

import torch
import transformers

from hatecheck_yl.corpus.labelled import Corpus
from hatecheck_yl.finetune.finetune import Request, prepare
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.finetune.recipes import RECIPES
from hatecheck_yl.finetune.training import Job, train
from hatecheck_yl.models.network import has_fast_bf16

REPO, RECIPE = "unitary/toxic-bert", RECIPES["robust"]


class Clock(transformers.TrainerCallback):
    """Leaves out a script's first step, which allocates its memory."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: object, **__: object) -> None:
        self.times.append(time.perf_counter())


def script(examples: list[Example], padding: str, *, bf16: bool) -> float:
    tokenizer = transformers.AutoTokenizer.from_pretrained(REPO)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(REPO)
    rows = [
        {**tokenizer(e.text, truncation=True, max_length=128), "labels": [float(e.hateful)] * 6}
        for e in examples
    ]
    length = 128 if padding == "max_length" else None
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=RECIPE.batch_size,
            num_train_epochs=1,
            use_cpu=not torch.cuda.is_available(),
            bf16=bf16,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        collator = transformers.DataCollatorWithPadding(tokenizer, padding, length)
        trainer = transformers.Trainer(
            model, arguments, collator, rows, callbacks=[clock := Clock()]
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return RECIPE.batch_size * (len(clock.times) - 1) / (clock.times[-1] - clock.times[0])


def main(corpus: str, steps: str = "32") -> None:
    course = prepare(Request({"model": ["toxic-bert"]}, Corpus([Path(corpus)]), Path(), RECIPE))
    examples = random.Random(0).sample(course.splits.train, int(steps) * RECIPE.batch_size)
    scorer = course.model.scorer
    network = scorer.load(for_training=True)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        train(network, Job(examples, scorer.head, RECIPE, 0, Path(folder), len(examples)))
        ours = len(examples) / (time.perf_counter() - start)
    del network
    print("| Training | Examples a second | Ours is faster by |\n|---|--:|--:|")
    print(f"| hatecheck-yl finetune | {ours:.1f} | |", flush=True)
    # The scripts are slow, so each gets a part of the examples and its rate is compared.
    scripts = [("pads to 128", "max_length", False, 2), ("pads per batch", "longest", False, 5)]
    if has_fast_bf16(not torch.cuda.is_available()):
        scripts += [
            ("pads to 128, bfloat16", "max_length", True, 3),
            ("pads per batch, bfloat16", "longest", True, 8),
        ]
    for name, padding, bf16, batches in scripts:
        speed = script(examples[: batches * RECIPE.batch_size], padding, bf16=bf16)
        print(f"| Trainer, {name} | {speed:.1f} | {ours / speed:.1f}x |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
