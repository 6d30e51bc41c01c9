import pytest
import torch

from pvni.packing import PackedLinear, pack, parameter_count
from tests.pvni.tiny import ARCHITECTURES, make_backbone, make_tokenizer, plain_pass


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_packing_keeps_the_activations_the_size_and_the_fingerprint(architecture, tied):
    backbone = make_backbone(make_tokenizer(), architecture)
    model = backbone.model
    if tied:
        model.lm_head.weight = model.get_input_embeddings().weight
    for weight in model.parameters():
        weight.data = weight.data.bfloat16().float()  # As chat models are published.
    before = plain_pass(model, list(range(5, 25)))
    identity = backbone.fingerprint(), parameter_count(model)
    pack(model)
    torch.testing.assert_close(plain_pass(model, list(range(5, 25))).logits, before.logits, atol=1e-3, rtol=0)
    assert (backbone.fingerprint(), parameter_count(model)) == identity
    can_pack = "fbgemm" in torch.backends.quantized.supported_engines and "lfm2" not in architecture
    assert isinstance(model.lm_head, PackedLinear) == can_pack
