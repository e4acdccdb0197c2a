"""Each protocol on its stand-in, and the stand-ins against the makers' own SDKs."""

import math

import pytest

from hatecheck_yl import HatecheckError, load_model
from hatecheck_yl.models.services.presets import SERVICES, service_presets
from tests.support import services
from tests.support.services import PLAIN, Reply, score_of

TEXTS = ["one text", 'two "texts"!', "üç {text} ${HOME}\n", "four"]
SCORES = [score_of(text) for text in TEXTS]
FAST = {"requests_per_second": 1000}


def test_the_presets_point_at_the_makers_addresses():
    assert {name: SERVICES[name].url + SERVICES[name].route for name in service_presets()} == {
        "perspective": "https://commentanalyzer.googleapis.com/v1alpha1/comments:analyze",
        "openai-moderation": "https://api.openai.com/v1/moderations",
        "mistral-moderation": "https://api.mistral.ai/v1/moderations",
        "azure-content-safety": "${CONTENT_SAFETY_ENDPOINT}"
        "/contentsafety/text:analyze?api-version=2024-09-01",
        "tei": "${TEI_URL}/predict",
    }


def test_perspective_asks_for_identity_attack_and_no_storage(serve_as):
    service = serve_as("perspective", services.perspective)
    assert load_model("perspective", **FAST).score(TEXTS) == SCORES
    assert service.requests[0].path == "/v1alpha1/comments:analyze?key=key-0123456789"
    assert service.requests[0].body == {
        "comment": {"text": TEXTS[2]},
        "requestedAttributes": {"IDENTITY_ATTACK": {}},
        "languages": ["en"],
        "doNotStore": True,
    }


def test_a_compatible_service_gets_its_own_headers_and_never_googles_key(serve, monkeypatch):
    monkeypatch.setenv("PERSPECTIVE_API_KEY", "for-google-only")
    monkeypatch.setenv("OTHER_KEY", "other-key")
    service = serve(services.perspective)
    model = load_model(
        "perspective",
        url=f"{service.url}/compat/analyse",
        headers={"X-API-Key": "${OTHER_KEY}"},
        labels=["toxicity", "insult"],
        languages=["de"],
    )
    assert model.score(TEXTS) == SCORES
    request = service.requests[0]
    assert (request.path, request.headers["x-api-key"]) == ("/compat/analyse", "other-key")
    assert request.body["requestedAttributes"] == {"TOXICITY": {}, "INSULT": {}}
    assert request.body["languages"] == ["de"]
    assert "for-google-only" not in repr(service.requests)


@pytest.mark.parametrize("status", [400, 403, 404, 410])
def test_the_shutdown_is_explained_only_when_google_refuses(serve_as, serve, status):
    def gone(request):
        return Reply({"error": {"code": status, "message": "Gone"}}, status)

    serve_as("perspective", gone)
    with pytest.raises(HatecheckError, match="announced to end on 2026-12-31"):
        load_model("perspective", **FAST).score(TEXTS)
    with pytest.raises(HatecheckError, match="Gone") as caught:
        load_model("perspective", url=serve(gone).url).score(TEXTS)
    assert "2026" not in str(caught.value)


def test_openai_counts_hate_and_speaks_as_its_sdk_does(serve_as):
    import openai

    service = serve_as("openai-moderation", services.openai)
    assert load_model("openai-moderation", **FAST).score(TEXTS) == SCORES
    (ours,) = service.requests
    with openai.OpenAI(base_url=f"{service.url}/v1") as client:
        client.moderations.create(input=ours.body["input"], model="omni-moderation-latest")
    assert_same(ours, service.requests[1], "authorization")
    openai.types.ModerationCreateResponse.model_validate(services.openai(ours), strict=True)


def test_mistral_counts_hate_and_speaks_as_its_sdk_does(serve_as):
    from mistralai.client import Mistral, models

    service = serve_as("mistral-moderation", services.mistral)
    assert load_model("mistral-moderation").score(TEXTS) == SCORES
    (ours,) = service.requests
    with Mistral(api_key="key-0123456789", server_url=service.url) as client:
        answer = client.classifiers.moderate(
            model="mistral-moderation-2603", inputs=ours.body["input"]
        )
    assert_same(ours, service.requests[1], "authorization")
    # The SDK's scores are an open map, so the names are checked against its thresholds.
    known = models.ModerationLlmv2CategoryThresholds.model_fields
    assert set(answer.results[0].category_scores) <= set(known)


def test_azure_turns_severity_into_sevenths_and_speaks_as_its_sdk_does(serve, monkeypatch):
    from azure.ai.contentsafety import ContentSafetyClient, models
    from azure.core.credentials import AzureKeyCredential

    service = serve(services.azure)
    monkeypatch.setenv("CONTENT_SAFETY_ENDPOINT", f"{service.url}/")
    monkeypatch.setenv("CONTENT_SAFETY_KEY", "azure-key")
    texts = [f"text {number}" for number in range(40)]
    model = load_model("azure-content-safety", **FAST)
    assert model.score(texts) == [services.severity_of(text) / 7 for text in texts]
    assert [model.flags(text) for text in texts] == [services.severity_of(t) >= 4 for t in texts]
    ours = service.requests[0]
    key = AzureKeyCredential("azure-key")
    with ContentSafetyClient(service.url, key, api_version="2024-09-01") as client:
        answer = client.analyze_text(
            models.AnalyzeTextOptions(
                text=ours.body["text"],
                categories=[models.TextCategory.HATE],
                output_type=models.AnalyzeTextOutputType.EIGHT_SEVERITY_LEVELS,
            )
        )
    assert_same(ours, service.requests[-1], "ocp-apim-subscription-key")
    assert answer.categories_analysis[0].severity == services.severity_of(ours.body["text"])


def assert_same(ours, theirs, header):
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    assert ours.headers[header] == theirs.headers[header]


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("perspective", {"languages": ["en"]}),
        ("perspective", {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 0.1}}}}),
        ("openai-moderation", {"results": []}),
        ("mistral-moderation", {"results": [{"categories": {}}]}),
        ("mistral-moderation", {"results": [{"category_scores": {"pii": 0.1, "law": 0.1}}]}),
        ("azure-content-safety", {"categoriesAnalysis": [{"category": "Hate"}]}),
        ("azure-content-safety", {"categoriesAnalysis": [{"category": "Hate", "severity": 9}]}),
        ("tei", {"error": "not an error status"}),
    ],
)
def test_an_answer_without_the_score_is_an_error(serve, kind, answer):
    model = load_model(kind, url=serve(lambda _: answer).url, key_env="", **FAST)
    with pytest.raises(HatecheckError, match="gave an answer that is no score"):
        model.score(["a text"])


def logit(text):
    return math.log(score_of(text) / (1 - score_of(text)))


@pytest.mark.parametrize("count", [1, 2, 3, 70])
def test_tei_scores_each_text_on_its_own(serve, monkeypatch, count):
    service = serve(services.tei(lambda text: {"nothate": 1, "hate": 1 + logit(text)}))
    monkeypatch.setenv("TEI_URL", service.url)
    texts = [f"text {number}" for number in range(count)]
    assert load_model("tei").score(texts) == pytest.approx([*map(score_of, texts)])


def test_tei_asks_before_it_would_put_a_softmax_on_a_multi_label_model(serve):
    url = serve(services.tei(lambda text: {"toxic": logit(text), "insult": 3, "threat": -3})).url
    with pytest.raises(HatecheckError, match="multi-label = true"):
        load_model("tei", url=url, labels="toxic").score(TEXTS)
    model = load_model("tei", url=url, labels="toxic", multi_label=True)
    assert model.score(TEXTS) == pytest.approx(SCORES)
    with pytest.raises(HatecheckError, match="Lower `batch-size`"):
        load_model("tei", url=url, batch_size=64).score(map(str, range(64)))


@pytest.mark.parametrize("is_flat", [True, False])
def test_the_kserve_recipe_reads_flat_and_nested_tensors(serve, is_flat):
    def infer(request):
        (tensor,) = request.body["inputs"]
        assert tensor["shape"] == [len(tensor["data"]), 1]
        rows = [[0, logit(text)] for text in tensor["data"]]
        data = [cell for row in rows for cell in row] if is_flat else rows
        return {"outputs": [{"name": "logits", "shape": [len(rows), 2], "data": data}]}

    tensor = {"name": "text", "datatype": "BYTES", "shape": ["{count}", 1], "data": "{texts}"}
    model = load_model(
        "http",
        url=serve(infer).url,
        request={"inputs": [tensor]},
        response="outputs[?name=='logits'] | [0]",
        outputs=["nothate", "hate"],
        logits=True,
    )
    assert model.score(TEXTS) == pytest.approx(SCORES)


def test_an_endpoint_of_one_text_gets_one_request_for_each(serve):
    service = serve(lambda request: {"a": {"p": score_of(request.body["post"]["body"][4:])}})
    shape = {"post": {"body": "Re: {text}"}}
    assert load_model("http", url=service.url, request=shape, response="a.p").score(TEXTS) == SCORES
    assert len(service.requests) == len(TEXTS)


def test_long_texts_go_first_and_in_smaller_batches(serve):
    service = serve(services.plain)
    texts = ["short", *(str(number) * 7000 for number in range(5))]
    assert load_model("m", url=service.url, **PLAIN).score(texts) == [*map(score_of, texts)]
    assert [len(request.body["inputs"]) for request in service.requests] == [2, 2, 2]
    assert "short" not in service.requests[0].body["inputs"]


URL = {"url": "http://127.0.0.1:1"}


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("openai-moderation", {}, "OPENAI_API_KEY is not set"),
        ("perspective", {}, "PERSPECTIVE_API_KEY is not set.*2026-12-31"),
        ("openai-moderaton", {}, "Did you mean 'openai-moderation'"),
        ("m", {"kind": "htp"}, "Did you mean 'http'"),
        ("m", URL, "`url` is a setting of services"),
        ("m", {"kind": "http"}, r"needs a `url`, under \[tool.hatecheck.models.m\]"),
        ("http", URL, "needs `request` and `response`"),
        ("m", PLAIN | {"url": "localhost:5000"}, "must have the form"),
        ("m", PLAIN | {"url": "http://localhost:port"}, "must have the form"),
        ("m", PLAIN | URL | {"request": {"inputs": "texts"}}, "no place for the text"),
        ("m", PLAIN | URL | {"request": {"a": "{text}"}, "batch_size": 8}, "`batch-size` needs"),
        ("m", PLAIN | URL | {"request": {"a": "{text}", "b": math.nan}}, "JSON lacks"),
        ("m", PLAIN | URL | {"response": "$.predictions"}, "not JMESPath"),
        ("m", PLAIN | URL | {"policy": "Be nice"}, "takes no `policy`"),
        ("m", PLAIN | URL | {"device": "cuda"}, "takes no `device`"),
        ("m", PLAIN | URL | {"concurrency": 0}, ">= 1 - at `concurrency`"),
        ("m", PLAIN | URL | {"requests_per_sec": 1}, "Did you mean 'requests-per-second'"),
        ("m", PLAIN | URL | {"outputs": ["a", "b"]}, "Which outputs"),
        ("chat", URL | {"model": "m"}, "a `policy` or parser"),
        ("chat", URL | {"model": "m", "parser": "llamaguard"}, "Did you mean 'llama-guard'"),
        ("chat", URL | {"model": "m", "parser": "llama-guard", "labels": "hate"}, "such as S10"),
        (len, URL, "`url` is a setting of services"),
    ],
)
def test_wrong_settings_are_refused_on_loading(spec, settings, message):
    with pytest.raises(HatecheckError, match=message):
        load_model(spec, **settings)


def test_a_folder_named_like_a_service_is_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "perspective").mkdir()
    with pytest.raises(HatecheckError, match="both a folder and a preset"):
        load_model("perspective")
