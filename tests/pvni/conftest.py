import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification

from pvni.calibration import calibrate
from tests.pvni.tiny import TINY, ScriptedJudge, make_backbone, make_tokenizer


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Tiny models run faster without a thread pool."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def tokenizer():
    return make_tokenizer()


@pytest.fixture
def backbone(tokenizer):
    return make_backbone(tokenizer)


@pytest.fixture(scope="session")
def calibration(tokenizer, tmp_path_factory):
    return calibrate(
        make_backbone(tokenizer), TINY, judge=ScriptedJudge(), cache_dir=tmp_path_factory.mktemp("cache")
    )


@pytest.fixture(scope="session")
def model_folder(tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    make_backbone(tokenizer).model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def judge_folder(tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.5,
        id2label={0: "NEUTRAL", 1: "ENTAILMENT", 2: "CONTRADICTION"},
    )
    torch.manual_seed(0)
    BertForSequenceClassification(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
