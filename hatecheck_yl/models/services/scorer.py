"""A model behind HTTP. Loading it checks the settings and sends nothing."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from hatecheck_yl.corpus.redaction import redact
from hatecheck_yl.errors import HatecheckError, suggestion
from hatecheck_yl.models.fingerprint import fingerprint
from hatecheck_yl.models.options import ModelOptions
from hatecheck_yl.models.scorer import Batch, Identity, Scorer
from hatecheck_yl.models.services import adapters
from hatecheck_yl.models.services.chat import chat
from hatecheck_yl.models.services.dispatch import Client, Dispatch, Texts
from hatecheck_yl.models.services.endpoint import open_endpoint
from hatecheck_yl.models.services.failures import Outlook, RequestError
from hatecheck_yl.models.services.presets import SERVICES, Kind
from hatecheck_yl.models.services.throttle import Throttle, Turn
from hatecheck_yl.progress import announce

if TYPE_CHECKING:
    from hatecheck_yl.models.services.transport import Transport

DEFAULT_CONCURRENCY = 32
DEFAULT_RETRIES = 10
# About 4,000 tokens, so that a batch of long messages fits the lowest quotas of tokens a minute.
BATCH_CHARACTERS = 16_000

_NO_SCORE = "gave an answer that is no score"
_LONGEST_QUOTE = 300
_NOTABLE_SECONDS = 2
# Any other setting may change a score, so it is part of the cache's key.
_SENDING = {"kind", "url", "key_env", "headers", "batch_size", "concurrency", "timeout", "retries"}
_SENDING |= {"requests_per_second"}
_ADAPTERS: dict[str, Callable[[ModelOptions], adapters.Adapter]] = {
    "perspective": adapters.perspective,
    "openai-moderation": adapters.openai_moderation,
    "mistral-moderation": adapters.mistral_moderation,
    "azure-content-safety": adapters.azure_content_safety,
    "tei": adapters.tei,
    "http": adapters.http,
    "chat": chat,
}


class ServiceScorer(Scorer):
    """What an endpoint serves can change at any time, so only a `version` fingerprints it."""

    def __init__(self, name: str, kind_name: str, options: ModelOptions) -> None:
        if kind_name not in SERVICES:
            raise HatecheckError(
                f"{name}: unknown kind '{kind_name}'. {suggestion(kind_name, SERVICES)}"
            )
        self._name = name
        self._kind = kind = _in_force(SERVICES[kind_name], options)
        try:
            _check_keys(kind_name, options)
            if not (url := options.url or kind.url):
                raise HatecheckError(f"it needs a `url`, under [tool.hatecheck.models.{name}].")
            self._adapter = _ADAPTERS[kind_name](options)
            key_env = kind.key_env if options.key_env is None else options.key_env
            self._endpoint = open_endpoint(kind, url, options.headers or {}, key_env)
        except HatecheckError as error:
            raise HatecheckError(f"{name}: {error} {kind.notice}".strip()) from None
        self._timeout = options.timeout or kind.timeout
        self._throttle = Throttle(
            options.requests_per_second or kind.requests_per_second or math.inf,
            options.concurrency or DEFAULT_CONCURRENCY,
            self._timeout,
        )
        self._retries = DEFAULT_RETRIES if options.retries is None else options.retries
        labels = tuple(map(str, self._adapter.labels))
        settings = {key: getattr(options, key) for key in {*options.service_keys()} - _SENDING}
        asked = self._adapter.body(["text"])
        key = fingerprint(
            kind_name, self._endpoint.address, options.version, asked, labels, settings
        )
        self.identity = Identity(
            kind_name,
            key if options.version else None,
            labels,
            options.version or options.model,
            resume_key=key,
        )

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        transport, throttle = self._transport, self._throttle

        def ask(texts: Texts, turn: Turn) -> list[float]:
            answer = transport.post(self._adapter.body(texts), turn.mark_sent)
            try:
                return self._adapter.scores(answer, len(texts))
            except HatecheckError as error:
                raise RequestError(_NO_SCORE, str(error)) from None

        client = Client(ask, self._describe, throttle, self._retries)
        requests = _packed(texts, self._adapter.batch_size)
        expected = throttle.expected_seconds(len(requests))
        if len(requests) > 1:
            announce(
                f"{self._name}: sending {len(texts):,} texts in {len(requests):,} requests to "
                f"{self._endpoint.origin}{f', {_duration(expected)}' if expected else ''}."
            )
        if throttle.fastest is None:
            # The first goes alone, so that a wrong key or setting costs one request.
            for batch in Dispatch(client, [requests.pop(0)]).run():
                revised = throttle.expected_seconds(len(requests))
                if revised > max(1.5 * expected, _NOTABLE_SECONDS):
                    announce(f"{self._name}: going by the first answer, {_duration(revised)}.")
                yield batch
        yield from Dispatch(client, requests).run()

    def release(self) -> None:
        if transport := vars(self).pop("_transport", None):
            transport.close()

    @cached_property
    def _transport(self) -> "Transport":
        from hatecheck_yl.models.services.transport import Transport

        return Transport(self._endpoint, self._timeout, self._throttle.concurrency)

    def _describe(self, error: RequestError, texts: Texts) -> str:
        """The one way out for anything that a service said."""
        quote = " ".join(redact(error.quote, texts, self._endpoint.secrets).split())
        # Advice is in our own words, but that on an unreadable answer names its keys and labels.
        advice = redact(
            error.advice, texts if error.cause == _NO_SCORE else (), self._endpoint.secrets
        )
        quote = quote[:_LONGEST_QUOTE] + ("..." if len(quote) > _LONGEST_QUOTE else "")
        said = f": {json.dumps(quote, ensure_ascii=False)}" if quote else ""
        size = f"the text has {len(texts[0]):,} characters"
        if len(texts) > 1:
            size = f"{len(texts)} texts, the longest of {len(texts[0]):,} characters"
        about = f" ({size})" if error.blames_text else ""
        notice = "" if error.outlook is Outlook.THROTTLED else self._kind.notice
        sentences = [f"{self._endpoint.origin} {error.cause}{said}{about}.", advice, notice]
        return f"{self._name}: {' '.join(filter(None, sentences))}"


def _in_force(kind: Kind, options: ModelOptions) -> Kind:
    """A maker's key is never sent unasked to another address, and its quota says nothing there."""
    is_makers = not options.url or f"{options.url}/".startswith(f"{kind.url}/")
    if is_makers or kind.any_url_is_the_makers:
        return kind
    return replace(kind, key_env=None, requests_per_second=None, notice="")


def _check_keys(kind_name: str, options: ModelOptions) -> None:
    others = {key for kind in SERVICES.values() for key in kind.settings}
    unfit = [
        key for key in options.service_keys() if key in others - {*SERVICES[kind_name].settings}
    ]
    unfit += [key for key in ("preset", "device", "trust_remote_code") if getattr(options, key)]
    if unfit:
        raise HatecheckError(f"the kind '{kind_name}' takes no `{unfit[0].replace('_', '-')}`.")
    try:
        json.dumps(options.request, allow_nan=False)
    except (TypeError, ValueError):
        raise HatecheckError("`request` holds a date or another value that JSON lacks.") from None


def _packed(texts: Sequence[str], batch_size: int) -> list[list[str]]:
    """Longest first, so that a text over the service's limit fails before the rest is paid for."""
    requests: list[list[str]] = []
    room = 0
    for text in sorted(texts, key=len, reverse=True):
        if not requests or len(requests[-1]) == batch_size or len(text) > room:
            requests.append([])
            room = BATCH_CHARACTERS
        requests[-1].append(text)
        room -= len(text)
    return requests


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"about {math.ceil(seconds)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
