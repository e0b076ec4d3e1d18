"""The fast forward pass against the stock one of `transformers`."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from perspectives_lib import InputError
from perspectives_lib.models.encoders import bert
from perspectives_lib.models.encoders.bert import (
    FastEncoder,
    dropout,
    first_token_layer,
    full_layer,
    token_states,
)
from perspectives_lib.models.encoders.halves import Halves
from perspectives_lib.models.encoders.packed import Packed
from perspectives_lib.models.encoders.pretrained import freeze, load_pretrained

LENGTHS = np.array([7, 2, 11, 5])
FAMILIES = ["bert", "roberta", "xlm-roberta"]
SHAPE = {"vocab_size": 50, "hidden_size": 16, "num_attention_heads": 4, "num_hidden_layers": 3}
EXTRA = {"modernbert": {"pad_token_id": 0, "local_attention": 4, "global_attn_every_n_layers": 2}}


def small(family):
    torch.manual_seed(0)
    model = AutoModel.from_config(
        AutoConfig.for_model(family, intermediate_size=24, **SHAPE, **EXTRA.get(family, {}))
    ).double()
    for weight in model.parameters():  # Biases start at zero, which would hide mistakes with them.
        weight.data += 0.3 * torch.randn_like(weight)
    return freeze(model)


@pytest.fixture
def texts():
    return Packed(torch.randint(3, 50, (LENGTHS.sum(),), generator=torch.manual_seed(1)), LENGTHS)


def stock_pass(model, texts):
    ids = texts.padded.masked_fill(~texts.mask, model.config.pad_token_id)
    return model(input_ids=ids, attention_mask=texts.mask.long()).last_hidden_state[:, 0]


@pytest.mark.parametrize("padded", [False, True], ids=["by text", "padded"])
@pytest.mark.parametrize("frozen", [0, 1, 2])
@pytest.mark.parametrize("family", FAMILIES)
def test_outputs_and_gradients_equal_the_stock_ones(family, frozen, padded, texts, monkeypatch):
    model = small(family)
    fast = FastEncoder(model, frozen).eval()
    if padded:  # As on a GPU.
        monkeypatch.setattr(bert, "_attend_by_text", bert._attend_padded)
    inputs = texts
    if frozen:
        states = token_states(model.embeddings, model.encoder.layer[:frozen], texts)
        inputs = Packed(states, LENGTHS)
    ours, theirs = fast(inputs), stock_pass(model.requires_grad_(True), texts)
    torch.testing.assert_close(ours, theirs)

    direction = torch.randn_like(ours)
    ((ours + theirs) * direction).sum().backward()
    trained = [] if frozen else list(model.embeddings.parameters())
    trained += model.encoder.layer[frozen:].parameters()
    for own, stock in zip(fast.parameters(), trained, strict=True):
        torch.testing.assert_close(
            torch.zeros_like(own) if own.grad is None else own.grad, stock.grad
        )


def test_the_folded_layer_equals_the_full_one_under_attention_dropout(texts, monkeypatch):
    """Dropped weights no longer sum to one, which the value bias must follow."""
    layer = small("bert").encoder.layer[0]

    def drop_second_key(x, module):
        if module is not layer.attention.self.dropout:
            return x
        return 2 * x * (torch.arange(x.shape[-1]) != 1)

    monkeypatch.setattr("perspectives_lib.models.encoders.bert.dropout", drop_second_key)
    x = torch.randn(LENGTHS.sum(), 16, dtype=torch.float64)
    full = texts.pad(full_layer(layer, x, texts))[:, 0]
    torch.testing.assert_close(first_token_layer(layer, texts.pad(x), texts.mask), full)


def test_training_only_the_seen_rows_equals_training_the_whole_table(texts):
    model = small("roberta")
    encoders = [
        FastEncoder(model, 0, vocabulary).eval() for vocabulary in (None, texts.values.unique())
    ]
    for encoder in encoders:
        optimizer = torch.optim.AdamW(encoder.parameters(), lr=0.01, weight_decay=0)
        for chosen in ([0, 1], [2], [1, 3]):
            optimizer.zero_grad()
            encoder(texts.select(np.array(chosen))).sin().sum().backward()
            optimizer.step()
    every_word = Packed(torch.arange(3, 50), np.array([20, 27]))
    assert len(encoders[1].embeddings.word_embeddings.weight) < 25
    torch.testing.assert_close(encoders[0](every_word), encoders[1](every_word))


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    module, ones = torch.nn.Dropout(0.1), torch.ones(400_001)
    dropped = dropout(ones, module)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / 0.9], abs=1e-4)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert torch.equal(dropout(ones, module.eval()), ones)


@pytest.mark.parametrize("family", ["distilbert", "electra", "mpnet", "modernbert"])
def test_other_encoders_train_their_top_on_cached_states_and_equal_the_stock_pass(family, texts):
    model = small(family)
    before, halves = deepcopy(model.state_dict()), Halves(model, frozen=2)
    assert halves.cached
    states, encoder = Packed(halves.lower()(texts), LENGTHS), halves.upper()
    torch.testing.assert_close(encoder.eval()(states), stock_pass(model, texts))
    trained = [name for name, weight in encoder.named_parameters() if weight.requires_grad]
    assert trained
    assert all(".layer.2." in name or ".layers.2." in name for name in trained)
    encoder.train()(states).square().sum().backward()
    torch.optim.SGD(encoder.parameters(), lr=1).step()
    torch.testing.assert_close(model.state_dict(), before)


def test_an_encoder_without_separate_layers_says_so():
    with pytest.raises(InputError, match="no stack of separate layers"):
        Halves(small("albert"), frozen=2).upper()


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="could not be loaded.*--encoder"):
        load_pretrained(str(tmp_path))


@pytest.mark.parametrize("frozen", [0, 2])
@pytest.mark.parametrize("family", ["bert", "distilbert", "electra"])
def test_a_token_of_ones_own_changes_only_its_copy_of_a_text(family, frozen, texts):
    halves = Halves(small(family), frozen)
    inputs = Packed(halves.lower()(texts), LENGTHS) if frozen else texts
    tokens = torch.randn(2, 16, dtype=torch.double, requires_grad=True)
    read = halves.upper().eval()(inputs.select(np.array([2, 2, 2])).ending_in(tokens[[0, 1, 0]]))
    torch.testing.assert_close(read[0], read[2])
    assert not torch.allclose(read[0], read[1])
    read[1].sin().sum().backward()
    assert tokens.grad.abs().sum(dim=1).sign().tolist() == [0, 1]
