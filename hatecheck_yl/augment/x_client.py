"""One page of X's recent search, through X's own client."""

import os
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from hatecheck_yl.corpus.redaction import redact
from hatecheck_yl.errors import HatecheckError

TOKEN_VARIABLE, URL_VARIABLE = "X_BEARER_TOKEN", "HATECHECK_X_URL"
SMALLEST_PAGE, LARGEST_PAGE = 10, 100

_URL = "https://api.x.com"
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_TIMEOUT_SECONDS = 30
_WINDOW_SECONDS = 15 * 60
# An answer that broke off may have been charged for, so only failures before one are repeated.
_RETRY = Retry(
    total=3,
    read=False,
    status_forcelist=(500, 502, 503, 504),
    backoff_factor=0.5,
    raise_on_status=False,
    respect_retry_after_header=False,
)
_ADVICE = {
    401: f"Check the token in {TOKEN_VARIABLE}.",
    402: "Add credit to the X account.",
    403: "Check that the token's app may use search.",
    429: "Raise the X account's cap, or wait until it resets.",
}


class RateLimitError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class BadRequestError(HatecheckError):
    pass


@dataclass(frozen=True)
class Page:
    """Texts by the post's id. `next_token` is empty on the last page."""

    posts: dict[str, str] = field(repr=False)
    next_token: str


class _TimedAdapter(HTTPAdapter):
    """The client sets no time-out."""

    def send(self, request: Any, *_: Any, **settings: Any) -> requests.Response:
        settings["timeout"] = _TIMEOUT_SECONDS
        return super().send(request, **settings)


class XClient:
    def __init__(self) -> None:
        try:
            from xdk import Client  # type: ignore[import-untyped]
        except ImportError as error:
            raise HatecheckError("--x-posts needs X's client: pip install xdk") from error
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip().removeprefix("Bearer ")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise HatecheckError(
                f"--x-posts needs an app's bearer token, on one line, in the environment "
                f"variable {TOKEN_VARIABLE}."
            )
        self._client = Client(base_url=_base_url(), bearer_token=self._token)
        session = self._client.session
        # Without an `auth` of its own, requests would send a login from .netrc instead.
        session.auth = lambda request: request
        for scheme in ("https://", "http://"):
            session.mount(scheme, _TimedAdapter(max_retries=_RETRY))

    def page(self, search: str, token: str, size: int) -> Page:
        pages = self._client.posts.search_recent(
            search, max_results=size, pagination_token=token or None
        )
        try:
            answer = next(pages)
        except requests.HTTPError as error:
            raise self._refusal(error.response, search) from None
        except (requests.ConnectionError, requests.Timeout) as error:
            raise HatecheckError(f"X cannot be reached ({type(error).__name__}).") from None
        except (requests.RequestException, ValueError):
            answer = None
        if answer is None or answer.meta is None:
            raise HatecheckError("X's answer is not a page of search results.")
        # JSON can hold half an emoji, which cannot be saved.
        posts = {
            str(post.id): post.text.encode(errors="replace").decode()
            for post in answer.data or ()
            if post.text
        }
        return Page(posts, answer.meta.next_token or "")

    def _refusal(self, response: Any, search: str) -> Exception:
        status = response.status_code
        # A monthly cap has the status of a rate limit, but waiting does not lift it.
        if status == 429 and "usage-capped" not in response.text:
            reset = response.headers.get("x-rate-limit-reset", "")
            seconds = int(reset) - time.time() if reset.isdigit() else 60
            return RateLimitError(min(max(seconds, 0), _WINDOW_SECONDS) + 1)
        detail = re.search(r'"(?:message|detail)"\s*:\s*"((?:[^"\\]|\\.)*+)"', response.text)
        said = f" ({redact(detail[1], [search], [self._token])[:200]})" if detail else ""
        kind = BadRequestError if status == 400 else HatecheckError
        return kind(f"X answered {status}{said}. {_ADVICE.get(status, '')}".strip())


def _base_url() -> str:
    url = os.environ.get(URL_VARIABLE, "").strip().rstrip("/") or _URL
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.scheme == ("http" if parts.hostname in _LOOPBACK else "https"):
            return url
    except ValueError:
        pass
    raise HatecheckError(f"{URL_VARIABLE} must be https://HOST, or http://localhost:PORT.")
