"""From a model spec to a model."""

import os
import re
from collections.abc import Sequence
from numbers import Real
from pathlib import Path

from hatecheck_yl.errors import HatecheckError, closest, suggestion
from hatecheck_yl.files import user_path
from hatecheck_yl.models.checkpoint import Checkpoint, hub_checkpoint, local_checkpoint
from hatecheck_yl.models.keywords import KeywordScorer
from hatecheck_yl.models.model import Model
from hatecheck_yl.models.options import DEFAULT_THRESHOLD, ModelOptions
from hatecheck_yl.models.pipeline import FILE as PIPELINE_FILE
from hatecheck_yl.models.pipeline_scorer import PipelineScorer
from hatecheck_yl.models.presets import Preset, preset_for, presets
from hatecheck_yl.models.python import PythonScorer, import_model
from hatecheck_yl.models.recorded import RecordedScorer
from hatecheck_yl.models.scorer import Scorer
from hatecheck_yl.models.services.presets import SERVICES, service_presets
from hatecheck_yl.models.transformer import TransformerScorer
from hatecheck_yl.schema import from_table

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def load_model(
    spec: object,
    *,
    name: str | None = None,
    labels: str | Sequence[str | int] = (),
    threshold: float | None = None,
    version: str | None = None,
    preset: str | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
    cache: bool = True,
    **service: object,
) -> Model:
    """Load a model from a spec or folder, a list-in, list-out function or a `predict_proba` object.

    Weights load when the first score is needed that the cache lacks. A service takes the keys of
    its table as further keywords, such as `url` and `key_env`; loading it sends nothing.
    """
    # A threshold often comes from NumPy, whose numbers are not plain floats.
    number = float(threshold) if isinstance(threshold, Real) else threshold
    given: dict[str, object] = {
        "labels": labels,
        "threshold": number,
        "version": version,
        "preset": preset,
    }
    given |= {"device": device, "trust_remote_code": trust_remote_code}
    options = from_table(ModelOptions, given | service, "load_model")
    if isinstance(spec, str | os.PathLike):
        text = spec if isinstance(spec, str) else str(Path(spec).absolute())
        model = open_model(name or str(spec), text, options, cache=cache)
    else:
        model = _wrapped(spec, name, options, cache=cache)
    return with_own_labels(model, options)


def with_own_labels(model: Model, options: ModelOptions) -> Model:
    """The model, unless labels that were set for it alone would be ignored."""
    if options.labels and not model.identity.labels:
        raise HatecheckError(f"{model.name} has no labels to choose from. Remove `labels`.")
    return model


def _wrapped(spec: object, name: str | None, options: ModelOptions, *, cache: bool) -> Model:
    if options.version and not name:
        raise HatecheckError(
            "With a `version`, give a `name` too: the two tell cached models apart."
        )
    kind = spec if hasattr(spec, "__qualname__") else type(spec)
    name = name or str(getattr(kind, "__name__", "model"))
    _refuse_service_keys(name, options)
    origin = f"{Path.cwd()}:{kind.__module__}:{getattr(kind, '__qualname__', '')}"
    return _model(name, PythonScorer(name, spec, origin, options), options, cache)


def open_model(
    name: str, spec: str, options: ModelOptions, *, base: Path = Path(), cache: bool = True
) -> Model:
    """The model of a spec whose relative paths start at `base`."""
    return _model(name, _scorer(name, spec, options, base), options, cache)


def _model(name: str, scorer: Scorer, options: ModelOptions, cache: bool) -> Model:
    thresholds = (options.threshold, scorer.identity.threshold, DEFAULT_THRESHOLD)
    threshold = next(value for value in thresholds if value is not None)
    return Model(name, scorer, threshold=threshold, cache=cache)


def _scorer(name: str, spec: str, options: ModelOptions, base: Path) -> Scorer:
    scheme, colon, rest = spec.partition(":")
    if rest.startswith("//") and scheme.lower() in ("http", "https"):
        # Not echoed, and never a model's name, since a key may be part of it.
        raise HatecheckError(
            "A URL alone does not say how to call a service. Give it a name, a `kind` and the "
            "`url`, under [tool.hatecheck.models.NAME] or as keywords of load_model."
        )
    if options.kind and options.spec not in (None, options.kind):
        raise HatecheckError(f"{name} has both a `spec` and a `kind`. Keep one.")
    folder = base / user_path(spec)
    if options.kind or (spec in SERVICES and (options.service_keys() or not folder.is_dir())):
        from hatecheck_yl.models.services.scorer import ServiceScorer

        return ServiceScorer(name, options.kind or spec, options)
    _refuse_service_keys(name, options)
    if colon and scheme == "py":
        target = import_model(rest, base)
        return PythonScorer(name, target, f"{base.absolute()}:{spec}", options)
    if colon and scheme == "file":
        return RecordedScorer(base / user_path(rest))
    if colon and scheme == "keywords":
        return KeywordScorer(base / user_path(rest))

    source, _, revision = spec.partition("@")
    is_preset = spec in ("keywords", *service_presets()) or source in presets()
    is_named = is_preset or _HUB_ID.fullmatch(source)
    if is_named and folder.is_dir():
        raise _ambiguous(spec)
    if spec == "keywords":
        return KeywordScorer(None)
    if is_named and not folder.is_file():
        repo = presets()[source].repo if source in presets() else source
        preset = _chosen_preset(options) or preset_for(repo)
        return TransformerScorer(name, hub_checkpoint(repo, revision or None), preset, options)
    if spec and (folder / PIPELINE_FILE).is_file():
        return PipelineScorer(folder, options.device)
    if spec and folder.is_dir():
        _refuse_folder_of_pipelines(folder)
        preset = _chosen_preset(options) or Preset()
        return TransformerScorer(name, local_checkpoint(folder), preset, options)
    raise HatecheckError(_unknown(spec, folder))


def encoder_checkpoint(spec: str) -> Checkpoint:
    """The checkpoint of a hub id or a folder, with or without a classifier's head."""
    folder, (source, _, revision) = user_path(spec), spec.partition("@")
    if _HUB_ID.fullmatch(source):
        if folder.is_dir():
            raise _ambiguous(spec)
        return hub_checkpoint(source, revision or None)
    if not (spec and folder.is_dir()):
        raise HatecheckError(f"Unknown encoder '{spec}'. Give a hub id (org/name) or a folder.")
    return local_checkpoint(folder)


def _ambiguous(spec: str) -> HatecheckError:
    return HatecheckError(
        f"'{spec}' is both a folder and a preset or hub id. "
        f"Write ./{spec} for the folder; for the other, run from elsewhere."
    )


def _refuse_folder_of_pipelines(folder: Path) -> None:
    if (folder / "config.json").exists():
        return
    found = (path for depth in (1, 2, 3) for path in folder.glob("*/" * depth + PIPELINE_FILE))
    if first := next(found, None):
        raise HatecheckError(f"{folder} holds pipelines. Name one, such as {first.parent}.")


def _refuse_service_keys(name: str, options: ModelOptions) -> None:
    if keys := options.service_keys():
        raise HatecheckError(
            f"{name}: `{keys[0].replace('_', '-')}` is a setting of services. "
            f"Remove it, or set `kind` to one of: {', '.join(SERVICES)}."
        )


def _chosen_preset(options: ModelOptions) -> Preset | None:
    if options.preset is not None and options.preset not in presets():
        hint = suggestion(options.preset, presets())
        raise HatecheckError(f"Unknown preset '{options.preset}'. {hint}")
    return presets().get(options.preset or "")


def _unknown(spec: str, path: Path) -> str:
    if path.is_file():
        return f"'{spec}' is a file. Give a checkpoint's folder or, for scores, file:{spec}."
    if spec.startswith((".", "~")) or Path(spec).is_absolute():
        return f"There is no model folder '{spec}'."
    names = [*presets(), *service_presets(), "keywords"]
    if match := closest(spec, names):
        return f"Unknown model '{spec}'. Did you mean '{match}'?"
    return (
        f"Unknown model '{spec}'. Give a preset ({', '.join(names)}), a configured name, "
        "a hub id (org/name), a folder, py:module:attribute or file:scores.csv."
    )
