"""X's recent search on loopback, by the rules in X's documentation."""

import json
import re
import threading
import unicodedata
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "AAAA-made-up-bearer-token-7f3k%3D"

_PHRASE = r'"[^"\\]+"'
_TERM = rf"{_PHRASE}|\({_PHRASE}(?: OR {_PHRASE})*\)"


def terms_of(query):
    """Each term as its alternatives. Anything else, which could be an operator, is refused."""
    found = re.fullmatch(rf"((?:(?:{_TERM}) )+)lang:(?:en|tr) -is:retweet", query)
    if not found or len(query) > 512:
        raise ValueError(query)
    terms = re.findall(_TERM, found[1])
    return [[phrase[1:-1] for phrase in re.findall(_PHRASE, term)] for term in terms]


def _tokens(text):
    plain = unicodedata.normalize("NFD", text.lower()).encode("ascii", "ignore").decode()
    return f" {' '.join(re.findall('[a-z0-9]+', plain))} "


@dataclass
class X:
    """`faults` answer in place of the request of their number, unless they return nothing."""

    posts: list[str] = field(default_factory=list)
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    sold: list = field(default_factory=list)

    def answer(self, path, authorization):
        url = urlsplit(path)
        self.requests.append(asked := dict(parse_qsl(url.query)))
        if fault := self.faults.get(len(self.requests), lambda: None)():
            return fault
        if authorization != f"Bearer {TOKEN}":
            return 401, {}, {"title": "Unauthorized", "detail": f"Bad: {authorization}"}
        size, start = int(asked["max_results"]), int(asked.get("pagination_token", 0))
        if url.path != "/2/tweets/search/recent" or not 10 <= size <= 100:
            return 400, {}, {"errors": [{"message": "Invalid request"}]}
        terms = [[*map(_tokens, term)] for term in terms_of(asked["query"])]
        found = [
            {"id": str(at), "text": text}
            for at, text in enumerate(self.posts, 1000)
            if all(any(phrase in _tokens(text) for phrase in term) for term in terms)
        ]
        page = found[start : start + size]
        self.sold += (post["id"] for post in page)
        more = {"next_token": str(start + size)} if start + size < len(found) else {}
        return (
            200,
            {},
            {"meta": {"result_count": len(page), **more}} | ((page and {"data": page}) or {}),
        )


@contextmanager
def serving(x):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, content = x.answer(self.path, self.headers["Authorization"])
            body = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
