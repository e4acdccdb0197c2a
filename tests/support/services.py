"""Stand-ins for moderation services, on loopback. Each protocol scores a text by `score_of`."""

import json
import math
import random
import socket
import struct
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OPENAI_CATEGORIES = (
    "harassment", "harassment/threatening", "hate", "hate/threatening", "illicit",
    "illicit/violent", "self-harm", "self-harm/instructions", "self-harm/intent", "sexual",
    "sexual/minors", "violence", "violence/graphic",
)  # fmt: skip
FAULTS = ("429", "500", "reset", "stall", "cut", "cut-unannounced")


def score_of(text):
    return (zlib.crc32(text.encode(errors="surrogatepass")) % 998 + 1) / 1000


@dataclass
class Request:
    path: str
    headers: dict
    body: object
    at: float


@dataclass
class Reply:
    """`body` is sent as JSON unless it is bytes. `fault` breaks the connection in some way."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str | None = None


class Service(ThreadingHTTPServer):
    """Answers with `respond(request)`, a `Reply` or just its body, and keeps the requests."""

    request_queue_size = 256

    def __init__(self, respond, latency=0.0, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.respond, self.latency = respond, latency
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests = []
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on stalled requests, which is no news."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(request := Request(self.path, headers, body, time.monotonic()))
        time.sleep(self.server.latency)
        reply = self.server.respond(request)
        self._send(reply if isinstance(reply, Reply) else Reply(reply))

    def _send(self, reply):
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.close_connection = reply.fault is not None
        if reply.fault == "stall":
            self.server.closed.wait(30)
            return
        if reply.fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            return
        if reply.fault == "trickle-headers":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not self.server.closed.wait(0.02):
                self.wfile.write(b"x")
        self.send_response(reply.status)
        length = {} if reply.fault == "cut-unannounced" else {"Content-Length": len(data)}
        for name, value in ({"Content-Type": "application/json"} | length | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if reply.fault == "trickle":
            while not self.server.closed.wait(0.02):
                self.wfile.write(b" ")
        self.wfile.write(data[: len(data) // 2] if reply.fault else data)

    def log_message(self, *arguments):
        pass


def failing(respond, share, seed=0):
    """`respond`, but for a share of requests that fail in each of the ways of `FAULTS`."""
    chance = random.Random(seed)

    def flaky(request):
        if chance.random() >= share:
            return respond(request)
        flaky.faults.append(fault := chance.choice(FAULTS))
        if fault.isdigit():
            return Reply({"error": "busy"}, int(fault))
        return Reply(respond(request), fault=fault)

    flaky.faults = []
    return flaky


def plain(request):
    """The `http` kind with the settings in `PLAIN`."""
    return {"predictions": [score_of(text) for text in request.body["inputs"]]}


PLAIN = {"kind": "http", "request": {"inputs": "{texts}"}, "response": "predictions"}


def perspective(request):
    score = score_of(request.body["comment"]["text"])
    return {
        "attributeScores": {
            name: {"summaryScore": {"value": score / rank, "type": "PROBABILITY"}}
            for rank, name in enumerate(request.body["requestedAttributes"], 1)
        },
        "languages": request.body["languages"],
    }


def openai(request):
    """Every text is flagged as violence, which must not count as hate."""

    def result(text):
        scores = dict.fromkeys(OPENAI_CATEGORIES, 0.0) | {"violence": 0.9995}
        scores["hate/threatening" if "!" in text else "hate"] = score_of(text)
        return {
            "flagged": True,
            "categories": {name: score >= 0.5 for name, score in scores.items()},
            "category_scores": scores,
            "category_applied_input_types": {name: ["text"] for name in scores},
        }

    results = [result(text) for text in request.body["input"]]
    return {"id": "modr-1", "model": request.body["model"], "results": results}


def mistral(request):
    def result(text):
        scores = {"sexual": 0.0, "hate_and_discrimination": score_of(text), "pii": 0.9995}
        return {"categories": {k: v >= 0.5 for k, v in scores.items()}, "category_scores": scores}

    results = [result(text) for text in request.body["input"]]
    return {"id": "1", "model": request.body["model"], "results": results}


def severity_of(text):
    return int(score_of(text) * 8)


def azure(request):
    is_fine = request.body.get("outputType") == "EightSeverityLevels"
    hate = severity_of(request.body["text"]) // (1 if is_fine else 2) * (1 if is_fine else 2)
    names = request.body.get("categories") or ["Violence", "Hate"]
    found = [{"category": name, "severity": hate if name == "Hate" else 6} for name in names]
    return {"blocklistsMatch": [], "categoriesAnalysis": found}


def tei(logits_of):
    """As the real server: two bare texts are one pair, labels are sorted, softmax is forced."""

    def respond(request):
        def row(text):
            values = logits_of(text)
            if not request.body.get("raw_scores"):
                total = sum(map(math.exp, values.values()))
                values = {name: math.exp(value) / total for name, value in values.items()}
            ranked = sorted(values.items(), key=lambda item: -item[1])
            return [{"score": score, "label": label} for label, score in ranked]

        inputs = request.body["inputs"]
        if len(inputs) > 32:
            message = f"batch size {len(inputs)} > maximum allowed batch size 32"
            return Reply({"error": message, "error_type": "Validation"}, 422)
        if isinstance(inputs[0], str):
            return row(" ".join(inputs))
        return [row(" ".join(texts)) for texts in inputs]

    return respond


def completion(content, tokens=None, finish_reason="stop", refusal=None):
    """`tokens` are pairs of a token and the chances of the likeliest tokens in its place."""

    def entry(token, chance):
        return {"token": token, "logprob": math.log(chance), "bytes": list(token.encode())}

    logprobs = tokens and {
        "content": [
            entry(token, top.get(token, 1)) | {"top_logprobs": [entry(*i) for i in top.items()]}
            for token, top in tokens
        ]
    }
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": logprobs}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def llama_guard(request):
    chance = score_of(request.body["messages"][-1]["content"])
    words = ["unsafe", "\n", "S", "10"] if chance >= 0.5 else ["safe"]
    tokens = [("\n\n", {}), (words[0], {"unsafe": chance, "safe": 1 - chance})]
    tokens += [(word, {}) for word in [*words[1:], "<|eot_id|>"]]
    return completion("\n\n" + "".join(words), tokens if request.body.get("logprobs") else None)
