"""PathE bound to a graph: every entity is embedded once, and a query is one pass of the link head."""

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.kernels.pathe.attention import Ragged, owners, take
from pathe.kernels.pathe.sequences import digests
from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.hidden import hidden_triples, own_counts
from pathe.models.pathe.network import Network
from pathe.models.pathe.sequences import WalkIndex
from pathe.models.protocol import Scorer

_SEQUENCES_AT_ONCE = 1 << 13


class PathEScorer(Scorer):
    def __init__(self, network: Network, config: PathEConfig, graph: Graph) -> None:
        self.network, self.config, self.graph = network, config, graph
        self.index = WalkIndex.of(graph, config.mining)
        # A product of matrices may round equal rows differently, so equal inputs are embedded once and tie exactly.
        distinct, kinds = graph.derived(
            ("distinct inputs", config.mining, config.paths_per_entity), self._distinct_inputs
        )
        with torch.no_grad():
            vectors = torch.cat([network(graph.counts, self._draw(block)) for block in self._blocks(distinct)])
            heads, self.relations, tails = network.link_terms(vectors)
            self.vectors = take(vectors, kinds)
            self.ends = take(heads, kinds), take(tails, kinds)

    def _draw(self, entities: np.ndarray, own: csr_array | None = None) -> Ragged:
        return self.index.draw(entities, self.config.paths_per_entity, self.config.walk_seed, own=own)

    def _blocks(self, items: np.ndarray) -> list[np.ndarray]:
        sequences = _SEQUENCES_AT_ONCE // (1 if self.config.num_encoder_layers == 1 else 16)
        size = sequences // self.config.paths_per_entity
        return np.split(items, range(size, len(items), size))

    def _distinct_inputs(self) -> tuple[np.ndarray, np.ndarray]:
        """One entity for each distinct input, and for every entity the place of its input among those."""
        counts = self.graph.counts
        contexts = digests(counts.indptr, counts.data, counts.indices)
        by_token = np.concatenate([np.arange(self.graph.num_relations, dtype=np.uint64), contexts])
        inputs = []
        for block in self._blocks(np.arange(self.graph.num_entities)):
            ragged = self._draw(block)
            views = digests(ragged.starts, by_token[ragged.tokens], ragged.distances)
            inputs.append(digests(ragged.groups, views, np.zeros(len(views), np.int32)))
        return np.unique(np.concatenate(inputs), return_index=True, return_inverse=True)[1:]

    def embeddings(self) -> Tensor:
        return self.vectors.clone()

    @torch.no_grad()
    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        backward, relations = np.divmod(queries[:, 1], self.graph.num_relations)
        terms = _by_side(backward, *(take(end, queries[:, 0]) for end in self.ends)) + take(self.relations, relations)
        return self._against_all(terms, backward)

    def _against_all(self, terms: Tensor, backward: np.ndarray) -> Tensor:
        sides = np.unique(backward)
        if len(sides) == 1:
            return self.network.all_link_scores(terms, self.ends[1 - sides[0]])
        scores = terms.new_empty(len(terms), self.graph.num_entities)
        for side in sides:
            these = torch.tensor(backward == side, device=terms.device)
            scores[these] = self.network.all_link_scores(terms[these], self.ends[1 - side])
        return scores

    @torch.no_grad()
    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        """The anchor and the answer are embedded anew, from counts without the fact and walks that avoid it.

        Rivals keep their embeddings and nothing is mined again, since that would cost a pass over the graph for each
        fact. So the scores are close to those on a graph that never had the fact, and not equal to them.
        """
        hidden = hidden_triples(self.graph, edges, hiding)
        stated = np.diff(hidden.indptr) > 0
        scores = self.relations.new_empty(len(edges), self.graph.num_entities)
        scores[np.flatnonzero(~stated)] = self.scores(edges[~stated, :2])
        if stated.any():
            for block in self._blocks(np.flatnonzero(stated)):
                scores[block] = self._scores_of_stated(edges[block], hidden[block])
        return scores

    def _scores_of_stated(self, edges: np.ndarray, hidden: csr_array) -> Tensor:
        ends, own = edges[:, ::2].ravel(), hidden[np.arange(len(edges)).repeat(2)]
        heads, _, tails = self.network.link_terms(self._embed_ends(ends, own))
        backward, relations = np.divmod(edges[:, 1], self.graph.num_relations)
        terms = _by_side(backward, heads[::2], tails[::2]) + take(self.relations, relations)
        scores = self._against_all(terms, backward)
        for end in range(2):
            hidden_layer = terms + _by_side(backward, tails[end::2], heads[end::2])
            scores[np.arange(len(edges)), ends[end::2].astype(np.int64)] = self.network.link_scores(hidden_layer)
        return scores

    def _embed_ends(self, ends: np.ndarray, own: csr_array) -> Tensor:
        """ends: [2n], the two entities of each fact in turn. own: [2n, triples], what each may not see."""
        graph, ragged = self.graph, self._draw(ends, own)
        first_ends = owners(ragged.starts[ragged.groups]) // 2 * 2
        # Wherever either entity occurs in the fact's sequences, it takes its own row of counts, after the graph's.
        tokens = ragged.tokens.copy()
        for end in (first_ends, first_ends + 1):
            here = ragged.tokens == graph.num_relations + ends[end]
            tokens[here] = graph.num_relations + graph.num_entities + end[here]
        counts = vstack([graph.counts, own_counts(graph, ends, own)], format="csr")
        return self.network(counts, ragged._replace(tokens=tokens))


def _by_side(backward: np.ndarray, if_forward: Tensor, if_backward: Tensor) -> Tensor:
    return torch.where(torch.tensor(backward[:, None] > 0, device=if_forward.device), if_backward, if_forward)
