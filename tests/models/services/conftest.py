from dataclasses import replace

import pytest

from hatecheck_yl.models.services import throttle
from hatecheck_yl.models.services.presets import SERVICES
from tests.support.services import Service


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No real key or proxy is in reach, and retries hardly wait."""
    for name in [
        *(kind.key_env for kind in SERVICES.values()),
        "CONTENT_SAFETY_ENDPOINT",
        "TEI_URL",
    ]:
        monkeypatch.delenv(name or "", raising=False)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(throttle, "_FIRST_BACKOFF", 0.002)


@pytest.fixture
def serve():
    services = []

    def start(respond, **settings):
        services.append(Service(respond, **settings))
        return services[-1]

    yield start
    for service in services:
        service.close()


@pytest.fixture
def serve_as(serve, monkeypatch):
    """Put a stand-in in the place of a maker's own address, and export a key for it."""

    def start(name, respond, key="key-0123456789"):
        service = serve(respond)
        monkeypatch.setitem(SERVICES, name, replace(SERVICES[name], url=service.url))
        monkeypatch.setenv(SERVICES[name].key_env, key)
        return service

    return start
