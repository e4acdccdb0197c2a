"""The output folder. Each pipeline in it is whole and says what it was made from."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.experiment.trials import HEADS, Trial
from hatecheck_yl.files import write_atomically
from hatecheck_yl.models import pipeline as saved
from hatecheck_yl.models.fingerprint import digest
from hatecheck_yl.models.pipeline import Array, EncoderSource, Pipeline
from hatecheck_yl.models.record import write_json

_MARK = ".hatecheck-experiment"
_UNFINISHED = "unfinished-*.pt"
_SETTINGS = {"vectors": "vectors, or the test messages that their corpus must lack"}


def check_folder(output: Path) -> None:
    is_empty = not output.exists() or (output.is_dir() and not any(output.iterdir()))
    if not (is_empty or (output / _MARK).is_file()):
        raise HatecheckError(f"{output} exists and is no experiment's. Choose another --output.")


def mark_folder(output: Path) -> None:
    write_atomically(output / _MARK, "")


@dataclass(frozen=True)
class Slot:
    """Where a trial's pipeline goes. `settings` and the trial's messages decide all of it."""

    trial: Trial
    folder: Path
    settings: dict[str, Any]

    @property
    def plan(self) -> str:
        trial = self.trial
        return digest(trial.label, trial.sets.language, trial.messages.digest, self.settings)

    @property
    def checkpoint(self) -> Path:
        return self.folder / _UNFINISHED.replace("*", self.plan[:16])

    def is_filled(self) -> bool:
        """A pipeline made from anything else is neither reused nor replaced."""
        if not (self.folder / saved.FILE).is_file():
            return False
        made_with = saved.read_description(self.folder).training
        if made_with.get("plan") != self.plan:
            changed = [
                name for name, value in self.settings.items() if made_with.get(name) != value
            ]
            cause = " and ".join(_SETTINGS.get(name, name.replace("_", " ")) for name in changed)
            raise HatecheckError(
                f"{self.folder} is never overwritten, and differs from this run in its "
                f"{cause or 'messages or language'}. Delete it, or choose another --output."
            )
        return True

    def point_to(self, encoder: EncoderSource) -> None:
        """Note where the pipeline's encoder is now, if its folder has moved."""
        about = saved.read_description(self.folder)
        if about.encoder != encoder:
            write_json(self.folder / saved.FILE, replace(about, encoder=encoder))

    def fill(
        self,
        tensors: dict[str, Array],
        *,
        words: list[str] | None = None,
        encoder: EncoderSource | None = None,
        facts: dict[str, Any] | None = None,
    ) -> None:
        trial, hateful = self.trial, self.trial.messages.hateful
        training = {
            "pipeline": trial.pipeline,
            "set": trial.training,
            "seed": trial.seed if trial.is_seeded else None,
            "hateful": int(hateful.sum()),
            "harmless": int((~hateful).sum()),
            **self.settings,
            **(facts or {}),
            "version": version("hatecheck-yl"),
            "plan": self.plan,
        }
        sets, head = trial.sets, HEADS[trial.pipeline]
        about = saved.Description(
            saved.FORMAT, head, sets.language, sets.normalised, encoder, training
        )
        saved.write_pipeline(self.folder, Pipeline(about, tensors, words or ()))
        for checkpoint in self.folder.glob(_UNFINISHED):
            checkpoint.unlink()

    def pipeline(self) -> Pipeline:
        return saved.read_pipeline(self.folder)
