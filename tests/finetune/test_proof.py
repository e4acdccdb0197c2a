from hatecheck_yl import evaluate
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.finetune.proof import as_suite, before_and_after


def test_a_loss_beyond_noise_is_named_and_a_gain_is_not():
    suite = as_suite("held-out", [Example(f"{n}", n < 100) for n in range(200)])

    def flagging(first, last):
        return lambda texts: [float(first <= int(text) < last) for text in texts]

    before = evaluate(flagging(0, 150), suite)
    table, line, *_ = before_and_after(evaluate(flagging(30, 100), suite, baseline=before).runs)
    assert [row[1] for row in table.rows if row[-1] == "WORSE"] == ["fnr"]
    assert line.text.startswith("Worse beyond noise: fnr on held-out (+0.300).")
