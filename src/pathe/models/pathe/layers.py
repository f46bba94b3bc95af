"""torch's attention layers, run on sequences of unequal lengths with no padding, and only where they are read.

A layer that is read at one token attends from that token alone. With one query, q·(W_k x) = (W_kᵀ q)·x and
Σ a·(W_v x) = W_v Σ a·x, so no other token meets a matrix. A layer that is read everywhere takes sequences of one length
together.

Shapes: S sequences, T tokens, d width.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, scaled_dot_product_attention

from pathe.graph.graph import spans
from pathe.kernels.dense import linear_of_relu
from pathe.kernels.pathe.attention import Ragged, attend
from pathe.kernels.segments import owners, take

INIT_STD = 0.1
"""The initial scale of the positions and the summary token, which must not outweigh what tells entities apart."""
_TOKENS_AT_ONCE = 1024
"""So few that a layer's intermediate results stay in the processor's cache."""


def transformer_layers(count: int, width: int, heads: int, hidden: int, dropout: float) -> nn.ModuleList:
    return nn.ModuleList(
        nn.TransformerEncoderLayer(width, heads, hidden, dropout, batch_first=True) for _ in range(count)
    )


def offsets(starts: np.ndarray) -> np.ndarray:
    """int32: the place of each item within its span."""
    return (np.arange(starts[-1]) - starts[owners(starts)]).astype(np.int32)


class ByLength:
    """Spans of items, reordered into batches of spans that have one length."""

    def __init__(self, starts: np.ndarray) -> None:
        lengths = np.diff(starts)
        ranked = np.argsort(lengths, kind="stable")
        self.order = spans(starts[ranked], starts[ranked + 1])[1]
        """The item at each place."""
        self.places = np.empty_like(self.order)
        """The place of each item."""
        self.places[self.order] = np.arange(len(self.order))
        self.shapes: list[tuple[int, int]] = []
        for length, count in np.transpose(np.unique(lengths, return_counts=True)).tolist():
            most = max(1, _TOKENS_AT_ONCE // length)
            self.shapes += [(min(most, count - first), length) for first in range(0, count, most)]

    def split(self, items: Tensor) -> list[Tensor]:
        """[T, d] reordered items as batches of [spans, length, d]."""
        parts = items.split([count * length for count, length in self.shapes])
        return [part.unflatten(0, shape) for part, shape in zip(parts, self.shapes, strict=True)]


def attention_inputs(layer: Any, states: Tensor) -> Tensor:
    """[..., 3d]: the layer's queries, keys and values."""
    return linear(states, layer.self_attn.in_proj_weight, layer.self_attn.in_proj_bias)


def read_all(layer: Any, batches: ByLength, states: Tensor, inputs: Tensor | None = None) -> Tensor:
    """[T, d]: the layer's output at every one of the reordered states. inputs: their `attention_inputs`, if known."""
    attention, parts, outputs = layer.self_attn, batches.split(states), []
    projected = (attention_inputs(layer, part) for part in parts) if inputs is None else batches.split(inputs)
    for part, packed in zip(parts, projected, strict=True):
        queries, keys, values = (x.transpose(1, 2) for x in packed.unflatten(2, (3, attention.num_heads, -1)).unbind(2))
        mixed = scaled_dot_product_attention(queries, keys, values, dropout_p=attention.dropout * layer.training)
        attended = attention.out_proj(mixed.transpose(1, 2).reshape(-1, states.shape[1]))
        outputs.append(_after_attention(layer, attended, part.flatten(0, 1)))
    return torch.cat(outputs)


def attend_from(attention: Any, query_states: Tensor, table: Tensor, positions: Tensor, ragged: Ragged) -> Tensor:
    """[S, d]: multi-head attention to each sequence from its group's row of `query_states`."""
    heads, size, width = attention.num_heads, attention.head_dim, query_states.shape[1]
    to_query, to_key, to_value = attention.in_proj_weight.view(3, heads, size, width)
    # The key's bias adds the same to every logit.
    query_bias, _, value_bias = attention.in_proj_bias.view(3, width)
    from_key = to_key.mT / size**0.5
    queries = linear(
        query_states, (from_key @ to_query).flatten(0, 1), (from_key @ query_bias.view(heads, size, 1)).flatten()
    )
    mixed = attend(queries.view(-1, heads, width), table, positions, ragged)
    to_output = torch.einsum("ohs,hsd->ohd", attention.out_proj.weight.view(width, heads, size), to_value)
    return linear(mixed.flatten(1), to_output.flatten(1), attention.out_proj(value_bias))


def read_at(layer: Any, query_states: Tensor, table: Tensor, positions: Tensor, ragged: Ragged) -> Tensor:
    """[S, d]: the layer's output at one token of each sequence, whose input is its group's row of `query_states`."""
    attended = attend_from(layer.self_attn, query_states, table, positions, ragged)
    return _after_attention(layer, attended, take(query_states, owners(ragged.groups)))


def plain_rows(table: Tensor, starts: np.ndarray, tokens: np.ndarray) -> tuple[Tensor, Tensor, Ragged]:
    """The last arguments of `read_at` or `attend_from` for sequences with no positions, each with its own query."""
    ragged = Ragged(np.arange(len(starts)), starts, tokens.astype(np.int32), np.zeros(len(tokens), np.int32))
    return table, torch.zeros_like(table[:1]), ragged


def _after_attention(layer: Any, attended: Tensor, inputs: Tensor) -> Tensor:
    state = layer.norm1(layer.dropout1(attended).add_(inputs))
    # Dropout and ReLU commute.
    fed = linear_of_relu(layer.dropout(layer.linear1(state)), layer.linear2.weight, layer.linear2.bias)
    return layer.norm2(layer.dropout2(fed).add_(state))
