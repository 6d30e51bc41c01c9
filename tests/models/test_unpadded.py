from copy import deepcopy

import torch
from transformers import BertConfig, BertModel

from bot.models.unpadded import join_projections, layer_states


def test_texts_of_mixed_lengths_read_as_each_does_alone():
    torch.manual_seed(0)
    config = BertConfig(vocab_size=50, hidden_size=16, num_hidden_layers=3, num_attention_heads=4)
    bert, texts = BertModel(config).eval(), [[5, 6, 7], [9], [1, 2, 3, 4, 5, 6, 7, 8], [4, 4]]
    for values in bert.parameters():  # Biases start at zero, which would hide a mix-up.
        torch.nn.init.normal_(values, std=0.5)
    join_projections(joined := deepcopy(bert))

    together = torch.stack(list(layer_states(joined, texts)))

    alone = [bert(torch.tensor([tokens]), output_hidden_states=True).hidden_states[1:] for tokens in texts]
    torch.testing.assert_close(together, torch.cat([*map(torch.cat, alone)], dim=1), atol=1e-4, rtol=1e-4)
