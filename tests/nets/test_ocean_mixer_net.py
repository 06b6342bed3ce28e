import math

import pytest
import torch

from clinecast.nets.ocean_mixer import interleaved_attention, sinusoidal_positions
from clinecast.nets.ocean_mixer_modules import MixerBlockWeights


def test_positions_follow_the_transformer_formula():
    code = sinusoidal_positions(5, 8)
    assert code[3, 2] == pytest.approx(math.sin(3 / 10_000 ** (2 / 8)))
    assert code[3, 3] == pytest.approx(math.cos(3 / 10_000 ** (2 / 8)))


@pytest.mark.parametrize("subsequences", [1, 2, 3, 12])
def test_attention_equals_torchs_own_on_each_interleaved_subsequence(subsequences):
    torch.manual_seed(0)
    block = MixerBlockWeights(12, 8, subsequences, hidden=16)
    reference = torch.nn.MultiheadAttention(8, 2, batch_first=True)

    def query_key_value_first(parameter):
        return parameter.unflatten(0, (2, 3, 4)).transpose(0, 1).flatten(0, 2)

    reference.in_proj_weight.data = query_key_value_first(block.query_key_value.weight)
    reference.in_proj_bias.data = query_key_value_first(block.query_key_value.bias)
    reference.out_proj.load_state_dict(block.join_heads.state_dict())
    tokens = torch.randn(3, 12, 8)
    coded = block.norm(tokens) + torch.tensor(sinusoidal_positions(12, 8))
    expected = torch.empty_like(tokens)
    for first in range(subsequences):
        part = coded[:, first::subsequences]
        expected[:, first::subsequences] = reference(part, part, part)[0]
    weights = dict(block.named_parameters("block"))
    found = interleaved_attention(weights, "block", tokens.permute(1, 2, 0), subsequences, heads=2)
    torch.testing.assert_close(found.permute(2, 0, 1), expected)


def test_subsequences_must_divide_the_window():
    with pytest.raises(ValueError, match="do not divide"):
        MixerBlockWeights(12, 8, 5, hidden=16)
