"""What is known about each kind of service before any setting is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A protocol, and the maker's own endpoint if there is one.

    `route` completes a URL that names only the server. `key_env`, `requests_per_second` and
    `notice` describe `url`, so they lapse with another URL unless `any_url_is_the_makers`.
    `settings` are the keys that this kind takes beyond those of every service.
    """

    description: str
    url: str | None = None
    route: str = ""
    key_env: str | None = None
    key_header: str = "Authorization"
    key_parameter: str | None = None
    requests_per_second: float | None = None
    notice: str = ""
    any_url_is_the_makers: bool = False
    timeout: float = 30
    settings: tuple[str, ...] = ()


_OWN_OUTPUTS = ("batch_size", "outputs", "multi_label")

# Each has its adapter under the same name in scorer.py.
SERVICES = {
    "perspective": Kind(
        "Perspective's IDENTITY_ATTACK, at Google (PERSPECTIVE_API_KEY) or a compatible URL",
        url="https://commentanalyzer.googleapis.com",
        route="/v1alpha1/comments:analyze",
        key_env="PERSPECTIVE_API_KEY",
        key_parameter="key",
        requests_per_second=1,
        notice="Perspective was announced to end on 2026-12-31. Set `url` to a compatible service, "
        "test scores that you kept as file:scores.csv, or see docs/replacing-perspective.md.",
        settings=("languages",),
    ),
    "openai-moderation": Kind(
        "OpenAI's hate and hate/threatening categories (OPENAI_API_KEY)",
        url="https://api.openai.com",
        route="/v1/moderations",
        key_env="OPENAI_API_KEY",
        requests_per_second=4,
        settings=("batch_size", "model"),
    ),
    "mistral-moderation": Kind(
        "Mistral's hate_and_discrimination category (MISTRAL_API_KEY)",
        url="https://api.mistral.ai",
        route="/v1/moderations",
        key_env="MISTRAL_API_KEY",
        settings=("batch_size", "model"),
    ),
    "azure-content-safety": Kind(
        "Azure's Hate severity (CONTENT_SAFETY_ENDPOINT, CONTENT_SAFETY_KEY)",
        url="${CONTENT_SAFETY_ENDPOINT}",
        route="/contentsafety/text:analyze?api-version=2024-09-01",
        key_env="CONTENT_SAFETY_KEY",
        key_header="Ocp-Apim-Subscription-Key",
        requests_per_second=5,
        any_url_is_the_makers=True,
    ),
    "tei": Kind(
        "a classifier in text-embeddings-inference (TEI_URL)",
        url="${TEI_URL}",
        route="/predict",
        settings=_OWN_OUTPUTS,
    ),
    "http": Kind(
        "any JSON endpoint, such as MLflow or KServe",
        settings=(*_OWN_OUTPUTS, "response", "logits"),
    ),
    "chat": Kind(
        "a guard LLM behind OpenAI-compatible chat completions",
        route="/v1/chat/completions",
        timeout=120,
        settings=("model", "parser", "policy"),
    ),
}


def service_presets() -> dict[str, str]:
    """The services that a name and the environment are enough for, each with a description."""
    return {name: kind.description for name, kind in SERVICES.items() if kind.url}
