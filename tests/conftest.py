import string

import pytest

from tests.support import SMALL_CHAT_MODEL, end_workers


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's runs, or leaves a worker behind."""
    from engine.runs import queue

    folder = tmp_path / "home"
    monkeypatch.setenv("MENTALMAP_HOME", str(folder))
    queue._launched.clear()
    yield folder
    if (folder / "worker.log").exists():
        end_workers(folder)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a LLaMA with random weights: it loads and answers at once, in nonsense."""
    import torch
    from tokenizers import SentencePieceBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("models") / "tiny"
    pieces = SentencePieceBPETokenizer()
    text = "The geo-coordinates of a town are near 0123456789 and -1.5.\n, " + string.ascii_letters
    pieces.train_from_iterator(
        [text] * 2, vocab_size=150, special_tokens=["<unk>", "</s>"], show_progress=False
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token="</s>", unk_token="<unk>"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        eos_token_id=1,
        initializer_range=0.3,
        max_position_embeddings=1024,
        **shape,
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def chat_model():
    from engine.models.catalog import find_checkpoint
    from engine.models.local import LocalModel

    return LocalModel.load(find_checkpoint(SMALL_CHAT_MODEL), "float32")


@pytest.fixture
def nothing_fetched(tmp_path, monkeypatch):
    """A cache with the gazetteer but no downloads, and a mirror that is empty."""
    from engine import paths
    from engine.geo.gazetteer import gazetteer

    gazetteer()
    cache = tmp_path / "cache"
    cache.mkdir()
    for file in paths.cache().glob("gazetteer-*.arrow"):
        (cache / file.name).symlink_to(file)
    monkeypatch.setenv("MENTALMAP_CACHE", str(cache))
    monkeypatch.setenv("MENTALMAP_MIRROR", str(tmp_path / "empty"))
    return cache
