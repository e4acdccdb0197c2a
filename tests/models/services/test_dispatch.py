"""Retries, limits and stopping."""

import itertools
import threading
import time
from email.utils import formatdate

import pytest

from hatecheck_yl import HatecheckError, load_model
from hatecheck_yl.models.services import transport
from tests.support.services import FAULTS, PLAIN, Reply, failing, plain, score_of

TEXTS = [f"text {number}" for number in range(300)]
SCORES = [score_of(text) for text in TEXTS]


def model_at(service, **settings):
    return load_model("mine", url=service.url, **PLAIN | {"batch_size": 1} | settings)


def at_first(reply, times=1):
    calls = itertools.count()
    return lambda request: reply if next(calls) < times else plain(request)


def test_a_fifth_of_requests_failing_changes_no_score(serve):
    flaky = failing(plain, 0.2)
    assert model_at(serve(flaky), timeout=0.5).score(TEXTS) == SCORES
    assert set(flaky.faults) == set(FAULTS)


def test_requests_overlap_up_to_the_concurrency(serve):
    company = threading.Barrier(4, timeout=10)
    calls, in_flight, seen = itertools.count(), [], []

    def respond(request):
        in_flight.append(None)
        seen.append(len(in_flight))
        if next(calls):
            company.wait()
        in_flight.pop()
        return plain(request)

    assert model_at(serve(respond), concurrency=4).score(TEXTS[:5]) == SCORES[:5]
    assert max(seen) == 4


def test_no_second_holds_more_than_the_rate_even_across_calls_and_retries(serve):
    service = serve(at_first(Reply({}, 500), 3))
    model = model_at(service, requests_per_second=10)
    assert model.score(TEXTS[:8]) + model.score(TEXTS[8:19]) == SCORES[:19]
    times = sorted(request.at for request in service.requests)
    # Two seconds' worth, so that a busy test machine's own delays do not count.
    assert min(late - early for early, late in zip(times, times[21:], strict=False)) > 2


def test_a_slow_server_that_queues_is_not_driven_into_time_outs(serve):
    turn = threading.Lock()

    def one_at_a_time(request):
        with turn:
            time.sleep(0.05)
        return plain(request)

    assert model_at(serve(one_at_a_time), timeout=1.2, retries=0).score(TEXTS[:45]) == SCORES[:45]


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_is_honoured(serve, status, header):
    service = serve(at_first(Reply({}, status, header)))
    assert model_at(service).score(TEXTS[:3]) == SCORES[:3]
    assert service.requests[1].at - service.requests[0].at >= 0.3


def test_retry_after_may_be_a_date(serve):
    later = {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    with pytest.raises(HatecheckError, match="wait of 60 min"):
        model_at(serve(lambda _: Reply({}, 429, later))).score(TEXTS)


def test_429s_use_up_no_retries_while_other_requests_get_through(serve):
    calls = itertools.count()
    service = serve(lambda request: Reply({}, 429) if next(calls) % 2 else plain(request))
    assert model_at(service, retries=1, concurrency=1).score(TEXTS[:30]) == SCORES[:30]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({"error": {"message": "Incorrect key"}}, 401), "refused the key"),
        (Reply({"error": {"details": [{"reason": "API_KEY_INVALID"}]}}, 400), "refused the key"),
        (Reply({"error": {"type": "insufficient_quota", "code": None}}, 429), "no quota left"),
        (Reply({"error": {"message": "Out of call volume quota."}}, 403), "no quota left"),
        (Reply({}, 429, {"Retry-After": 86400}), "wait of 1,440 min"),
        (Reply({"error_code": "BAD_REQUEST", "message": "No column"}, 400), '"No column"'),
        (Reply({}, 404), "Check `url`"),
        (Reply({}, 500, {"x-should-retry": "false"}), "HTTP 500"),
        (Reply(b"<html>Sign in</html>"), "did not answer in JSON"),
        (Reply({"predictions": [0.1, 0.2]}), "One result for each text"),
        (Reply({"predictions": [float("nan")]}), "nan"),
        (Reply({"scores": [0.1]}), r"nothing at predictions in \{scores: \[1 of number\]\}"),
    ],
)
def test_what_cannot_succeed_costs_one_request(serve, reply, message):
    service = serve(lambda _: reply)
    with pytest.raises(HatecheckError, match=message):
        model_at(service).score(TEXTS)
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(b"upstream timed out", 504), "HTTP 504"),
        (Reply({}, 429), "limiting the rate"),
        (Reply(fault="stall"), "did not answer within 0.2 s"),
        (Reply(b" " * 999, fault="trickle"), "did not answer within 0.2 s"),
        (Reply(fault="trickle-headers"), "did not answer within 0.2 s"),
        (Reply(fault="reset"), "broke off"),
    ],
)
def test_a_lasting_failure_is_an_error_after_the_retries(serve, reply, message):
    service = serve(lambda _: reply)
    with pytest.raises(HatecheckError, match=f"{message}.*3 times in a row"):
        model_at(service, retries=2, timeout=0.2).score(TEXTS)
    assert len(service.requests) == 3


def test_a_server_that_is_not_running_is_given_up_early(serve):
    service = serve(plain)
    service.close()
    with pytest.raises(HatecheckError, match=r"cannot be reached, 3 times.*refused"):
        model_at(service).score(TEXTS)


def test_an_endless_answer_is_refused(serve, monkeypatch):
    monkeypatch.setattr(transport, "MAX_ANSWER_BYTES", 1000)
    with pytest.raises(HatecheckError, match="sent an answer of over"):
        model_at(serve(lambda _: Reply(b" " * 2000))).score(TEXTS)


def test_the_work_is_announced_before_the_first_request(serve, capsys):
    service = serve(lambda _: Reply({}, 401))
    with pytest.raises(HatecheckError):
        model_at(service, batch_size=2, requests_per_second=1).score(TEXTS)
    expected = f"mine: sending 300 texts in 150 requests to {service.url}, about 3 min."
    assert expected in capsys.readouterr().err


def test_without_a_rate_the_first_answer_gives_the_time(serve, capsys):
    replies = iter([{"predictions": [0.5]}, Reply({}, 401)])
    with pytest.raises(HatecheckError):
        model_at(serve(lambda _: next(replies), latency=0.05), concurrency=1).score(TEXTS)
    assert "mine: going by the first answer, about" in capsys.readouterr().err
