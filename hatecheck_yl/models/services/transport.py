"""One request and its answer. Only this module imports requests, when the first one is due."""

import http.client
import io
import json
import logging
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from hatecheck_yl.models.services.endpoint import Endpoint
from hatecheck_yl.models.services.failures import Outlook, RequestError, refusal

MAX_ANSWER_BYTES = 2**24

_thread = threading.local()

# urllib3 logs each URL, and with it any key that is part of one.
for _logger in ("urllib3.connection", "urllib3.connectionpool"):
    logging.getLogger(_logger).addFilter(lambda _: not getattr(_thread, "sends_keys", False))


@dataclass(frozen=True)
class _Body:
    """Reports when it is written, which on a new connection is well after `post` is called."""

    data: bytes
    on_sent: Callable[[], None]

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator[bytes]:
        yield self.data
        self.on_sent()


class _Punctual(io.RawIOBase):
    """A socket's time-out starts afresh with each byte, so a trickle would never end."""

    def __init__(self, stream: io.RawIOBase, connection: socket.socket) -> None:
        self._stream, self._connection = stream, connection

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := _thread.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, connection: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(connection, *args, **kwargs)
        self.fp = io.BufferedReader(_Punctual(self.fp.detach(), connection))


@cache
def _with_deadline(connection: type) -> type:
    return type(connection.__name__, (connection,), {"response_class": _Response})


class _Adapter(HTTPAdapter):
    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _with_deadline(type(pool).ConnectionCls)
        return pool


class Transport:
    """Uses an adapter without a session, so no redirect, cookie or .netrc comes into play."""

    def __init__(self, endpoint: Endpoint, timeout: float, connections: int) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._adapter = _Adapter(pool_maxsize=connections)
        self._settings: Mapping[str, Any] = requests.Session().merge_environment_settings(
            endpoint.url, proxies={}, stream=True, verify=None, cert=None
        )
        self._headers = requests.utils.default_headers()
        self._headers.update({"User-Agent": "hatecheck-yl", "Content-Type": "application/json"})
        self._headers.update(endpoint.headers)

    def post(self, body: object, on_sent: Callable[[], None]) -> object:
        """The JSON that the service answers with. Call it from a thread that does nothing else."""
        _thread.sends_keys = True
        data = _Body(json.dumps(body).encode(), on_sent)
        _thread.deadline = time.monotonic() + self._timeout
        try:
            request = requests.Request("POST", self._endpoint.url, self._headers, data=data)
            with self._adapter.send(
                request.prepare(), timeout=self._timeout, **self._settings
            ) as response:
                text = _read(response).decode("utf-8-sig", errors="replace")
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise self._explained(error) from None
        if response.status_code != 200:
            raise refusal(response.status_code, response.headers, text)
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            if text.lstrip()[:1] in "{[":
                raise RequestError("sent a cut-off answer", outlook=Outlook.PASSING) from None
            raise RequestError("did not answer in JSON", "Check `url`.", text) from None

    def close(self) -> None:
        self._adapter.close()

    def _explained(self, error: BaseException) -> RequestError:
        """Named by the first cause, since the messages of the later ones hold the URL."""
        chain = [error]
        while cause := chain[-1].__cause__ or chain[-1].__context__:
            chain.append(cause)
        first = chain[-1]
        quote = getattr(first, "strerror", None) or type(first).__name__

        def involves(*kinds: type[BaseException]) -> bool:
            return any(isinstance(link, kinds) for link in chain)

        if involves(ssl.SSLCertVerificationError):
            advice = "For a private authority, point REQUESTS_CA_BUNDLE at its certificate."
            return RequestError("has a certificate that cannot be verified", advice, quote)
        if involves(
            urllib3.exceptions.ConnectTimeoutError,
            requests.exceptions.ProxyError,
            requests.exceptions.SSLError,
        ):
            advice = "Check `url`, and that the service is running."
            return RequestError("cannot be reached", advice, quote, Outlook.UNREACHABLE)
        if involves(TimeoutError):
            cause_text = f"did not answer within {self._timeout:g} s"
            advice = "Raise `timeout`, or lower `concurrency` or `batch-size`."
            return RequestError(cause_text, advice, outlook=Outlook.PASSING)
        if involves(requests.exceptions.ConnectionError, urllib3.exceptions.HTTPError):
            return RequestError("broke off the connection", "", quote, Outlook.PASSING)
        return RequestError("cannot be sent a request", "Check `url`.", str(error))


def _read(response: requests.Response) -> bytes:
    content = bytearray()
    while block := response.raw.read1(2**16, decode_content=True):
        content += block
        if len(content) > MAX_ANSWER_BYTES:
            raise RequestError("sent an answer of over 16 MiB", "Check `url` and `batch-size`.")
    return bytes(content)
