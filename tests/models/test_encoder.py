import torch

from bot.models import encoder


def test_a_text_reads_the_same_when_new_remembered_or_forgotten(monkeypatch):
    monkeypatch.setattr(encoder, "REMEMBERED_TEXTS", 2)
    reader, texts = encoder.SentenceEncoder(), ["Good morning.", "Off with his head!", "你好", "Tea?"]
    first = reader.read(texts)

    for order in ([3, 0, 1, 2, 0], [1], [2, 1], [0, 3], [3, 0]):
        torch.testing.assert_close(
            reader.read([texts[at] for at in order]), first[order], atol=1e-4, rtol=1e-4
        )
    assert torch.pdist(first.flatten(1)).min() > 1
