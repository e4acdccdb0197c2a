import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from hatecheck_yl.experiment.outcomes import Outcome, changes
from hatecheck_yl.experiment.sets import Messages
from hatecheck_yl.experiment.svm import fit_svm
from hatecheck_yl.models.cnn_bilstm import CnnBiLstm


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 60), st.sampled_from([0, 0.05, 1, 20]), st.booleans())
def test_the_svm_is_linear_svc_at_its_optimum(seed, width, scale, weighted):
    random = np.random.RandomState(seed)
    hateful = np.arange(40) < 10
    features = scale * (random.normal(size=(40, width)) + hateful[:, None] * random.rand())
    head = fit_svm(features, hateful, weighted=weighted)
    balance = "balanced" if weighted else None
    svc = LinearSVC(dual=False, tol=1e-12, max_iter=10**5, class_weight=balance)
    margins = svc.fit(features, hateful).decision_function(features)
    assert features @ head["weights"] + head["bias"] == pytest.approx(margins, abs=5e-3)


@settings(max_examples=15)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=4))
def test_the_network_is_a_bidirectional_lstm_that_ignores_padding(lengths):
    torch.manual_seed(0)
    network, both = CnnBiLstm(6), torch.nn.LSTM(32, 100, bidirectional=True)
    reverse = {f"{name}_reverse": x for name, x in network.backwards.state_dict().items()}
    both.load_state_dict({**network.forwards.state_dict(), **reverse})
    texts = [torch.randn(length, 6) for length in lengths]
    kernel, bias = network.convolution.weight[:, :, 0], network.convolution.bias
    filtered = (torch.conv1d(text.T, kernel, bias, padding=1).T.relu() for text in texts)
    expected = [network.output(both(text)[1][0].flatten()).item() for text in filtered]
    padded = torch.nn.utils.rnn.pad_sequence(texts, batch_first=True)
    assert network.logits(padded, lengths) == pytest.approx(expected, abs=1e-5)


def outcome(hateful, recalls, random):
    """A made-up pipeline with each seed's chance of flagging a hateful message."""
    chances = np.where(hateful[:, None], recalls, 0.1)
    scores = (random.random_sample(chances.shape) < chances).astype(float)
    return Outcome([None] * len(recalls), Messages("test", [], [], hateful), scores)


@pytest.mark.parametrize(("seeds", "luck"), [(1, 0), (3, 0.05)])
def test_an_interval_covers_the_true_change_and_finds_a_large_one(seeds, luck):
    random, hateful = np.random.RandomState(0), np.arange(600) < 200
    found = [
        changes(*(outcome(hateful, random.normal(r, luck, seeds), random) for r in (0.4, 0.75)))
        for _ in range(100)
    ]
    assert sum(one["recall"].low <= 0.35 <= one["recall"].high for one in found) >= 90
    assert sum(one["recall"].low > 0 for one in found) >= 85


def test_the_same_verdicts_differ_by_exactly_nothing():
    same = outcome(np.arange(100) < 30, [0.5], np.random.RandomState(0))
    assert {(one.low, one.high) for one in changes(same, same).values()} == {(0, 0)}
