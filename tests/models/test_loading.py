"""Encoders load right, or are refused by name. All are tiny, random and made here."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import spec_for
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, BertTokenizer

from perspectives_lib import Annotations, InputError
from perspectives_lib.methods import PerspectiveClassifier, compare
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.pretrained import load_pretrained
from perspectives_lib.training import train

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmno"]
SHAPE = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}


def saved(folder, family="bert", tokenizer=True):
    torch.manual_seed(0)
    sizes = {"vocab_size": 20, "max_position_embeddings": 16, "initializer_range": 0.3}
    AutoModel.from_config(AutoConfig.for_model(family, **SHAPE, **sizes)).save_pretrained(folder)
    if tokenizer:
        BertTokenizer({word: at for at, word in enumerate(WORDS)}).save_pretrained(folder)
    return str(folder)


def test_a_folder_without_a_tokenizer(tmp_path):
    with pytest.raises(InputError, match="could not be loaded.*tokenizer"):
        load_pretrained(saved(tmp_path, tokenizer=False))


def test_weights_under_other_names(tmp_path):
    name, file = saved(tmp_path), tmp_path / "model.safetensors"
    save_file({key.replace("layer.1", "block.1"): w for key, w in load_file(file).items()}, file)
    with pytest.raises(
        InputError, match="lacks 16 of the model's tensors, such as encoder.layer.1"
    ):
        load_pretrained(name)


@pytest.mark.parametrize(("family", "cause"), [("gpt2", "a decoder"), ("t5", "an encoder-decoder")])
def test_a_model_that_is_no_encoder(family, cause, tmp_path):
    with pytest.raises(InputError, match=rf"It is {cause} \({family}\)"):
        load_pretrained(saved(tmp_path, family))


def test_a_config_without_a_model_type_as_gberts(tmp_path):
    name, file = saved(tmp_path), tmp_path / "config.json"
    config = json.loads(file.read_text()) | {"architectures": ["BertForMaskedLM"]}
    del config["model_type"]
    file.write_text(json.dumps(config))
    assert load_pretrained(name).model.config.model_type == "bert"


def test_a_record_names_the_encoders_revision(demo, tmp_path):
    name = saved(tmp_path / "models--some--encoder/snapshots/abc123")  # as the hub caches it
    assert train(spec_for(demo, encoder=name), demo).packages["encoder_revision"] == "abc123"


@pytest.mark.parametrize("family", ["bert", "electra"], ids=["fast path", "generic path"])
def test_a_pair_is_read_as_the_stock_model_reads_it_and_keeps_its_second_text(family, tmp_path):
    pretrained = load_pretrained(saved(tmp_path, family))
    first, second = ["a " * 40, "b c"], ["d e", "f"]
    tokenized = pretrained.tokenize(list(zip(first, second, strict=True)), 512, pairs=True)
    assert pretrained.tokenizer.decode(tokenized.ids[0]).endswith("a [SEP] d e [SEP]")
    assert tokenized.cut == 1

    options = {"padding": True, "truncation": True, "max_length": 16, "return_tensors": "pt"}
    stock = pretrained.model(**pretrained.tokenizer(first, second, **options)).last_hidden_state
    texts = tokenized.read(np.arange(2))
    torch.testing.assert_close(Halves(pretrained.model).upper().eval()(texts), stock[:, 0])


def test_compare_learns_from_a_second_text_behind_a_long_first_and_says_what_is_cut(tmp_path):
    rng = np.random.default_rng(0)
    long = [" ".join(rng.choice(list("abcdef"), 30)) for _ in range(80)]
    rows = pd.DataFrame({"item": range(80), "annotator": "ann", "first": long})
    rows = rows.assign(second=["n", "o"] * 40, label=["no", "yes"] * 40)
    data = Annotations(rows, text=["first", "second"])
    settings = {"encoder": saved(tmp_path), "learning_rate": 0.01, "progress": False}
    result = compare(data, models=["Majority"], epochs=20, **settings)
    assert result.tables["dev"]["f1"].item() > 90
    assert "80 of 80 texts are too long" in result.notes[-1]


def test_compare_and_the_estimator_take_a_precision(run, demo, tmp_path):
    run("compare", "--models", "Majority", "--epochs", 1, "--precision", "bf16", "--out", tmp_path)
    assert PerspectiveClassifier.load(tmp_path).fitted_.specs[0].precision == "bf16"
    assert PerspectiveClassifier(precision="bf16").specs(demo)[0].precision == "bf16"


def test_an_encoder_whose_weights_change_gets_new_runs_and_features(demo, tmp_path):
    name, file = saved(tmp_path / "encoder"), tmp_path / "encoder/model.safetensors"
    settings = {"models": "SepScale", "encoder": name, "out": tmp_path, "progress": False}
    before = compare(demo, **settings)
    weights = load_file(file)
    weights["encoder.layer.1.output.dense.weight"][-1] *= -9  # far past the first few numbers
    save_file({key: weight.clone() for key, weight in weights.items()}, file)
    with pytest.raises(InputError, match="has other weights"):
        before.model.predict(["a b"])
    after = compare(demo, **settings)
    assert not np.allclose(before.predictions["p(yes)"], after.predictions["p(yes)"], atol=1e-5)
    assert len(PerspectiveClassifier.load(tmp_path).predict(["a b"])) == 1
