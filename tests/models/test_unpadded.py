import torch
from transformers import BertConfig, BertModel

from bot.models.unpadded import layer_means


def test_texts_of_mixed_lengths_read_as_each_does_alone():
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=50, hidden_size=16, num_hidden_layers=3, num_attention_heads=4, initializer_range=0.5
    )
    bert, texts = BertModel(config).eval(), [[5, 6, 7], [9], [1, 2, 3, 4, 5, 6, 7, 8], [4, 4]]

    together = torch.stack(list(layer_means(bert, texts)), dim=1)

    for means, tokens in zip(together, texts, strict=True):
        alone = bert(torch.tensor([tokens]), output_hidden_states=True).hidden_states[1:]
        torch.testing.assert_close(means, torch.cat(alone).mean(dim=1), atol=1e-4, rtol=1e-4)
