"""PathE bound to a graph: every entity is embedded once, and a query is one pass of a head."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor

from pathe.graph.graph import Graph
from pathe.graph.hiding import Hiding
from pathe.kernels.digests import digests, row_digests
from pathe.kernels.pathe.attention import Ragged
from pathe.kernels.segments import owners, take
from pathe.models.pathe.config import PathEConfig
from pathe.models.pathe.heads import Heads
from pathe.models.pathe.hidden import hidden_triples, own_counts
from pathe.models.pathe.layers import offsets
from pathe.models.pathe.network import Embedded, Network
from pathe.models.pathe.sequences import WalkIndex
from pathe.models.protocol import Scorer
from pathe.models.tasks import untrained

MOST_CONTEXTS = 1 << 16
"""Past this many distinct contexts, every token is projected once, and not again for each block whose walks hold it."""
_SEQUENCES_AT_ONCE = 1 << 13
_TOKENS_AT_ONCE = 1 << 15


class PathEScorer(Scorer):
    def __init__(self, network: Network, config: PathEConfig, graph: Graph) -> None:
        self.network, self.config, self.graph = network, config, graph
        self.index = WalkIndex.of(graph, config.mining)
        # A product of matrices may round equal rows differently, so equal inputs are embedded once and tie exactly.
        ordered = config.positions == "left_to_right", config.ent_aggregation == "recurrent"
        distinct, rows = graph.derived(
            ("distinct inputs", config.mining, config.paths_per_entity, ordered),
            lambda: self._distinct_inputs(*ordered),
        )
        with torch.no_grad():
            self.heads = Heads(network, self._embed(distinct), rows)

    def _embed(self, entities: np.ndarray) -> Embedded:
        network, counts, count = self.network, self.graph.counts, self.graph.num_entities
        vectors = network.path_relations.new_empty(len(entities), self.config.embedding_dim)
        drawn = map(self._draw, self._blocks(entities))
        if self.graph.derived("context count", lambda: len(np.unique(row_digests(counts)))) <= MOST_CONTEXTS:
            return Embedded.join((network(counts, ragged) for ragged in drawn), vectors)
        tokens = vectors.new_empty(count, self.config.embedding_dim)
        for block in np.array_split(np.arange(count), count // _TOKENS_AT_ONCE + 1):
            tokens[block[0] : block[-1] + 1] = take(*network.projector(counts[block]))

        def projected(used: np.ndarray) -> tuple[Tensor, np.ndarray]:
            return take(tokens, used), np.arange(len(used))

        return Embedded.join((network.read(ragged, count, projected) for ragged in drawn), vectors)

    def _draw(self, entities: np.ndarray, own: csr_array | None = None) -> Ragged:
        return self.index.draw(entities, self.config.paths_per_entity, self.config.walk_seed, own=own)

    def _blocks(self, items: np.ndarray) -> list[np.ndarray]:
        sequences = _SEQUENCES_AT_ONCE // (1 if self.config.num_encoder_layers == 1 else 16)
        size = sequences // self.config.paths_per_entity
        return np.split(items, range(size, len(items), size))

    def _distinct_inputs(self, token_order: bool, view_order: bool) -> tuple[np.ndarray, np.ndarray]:
        """One entity for each distinct input, and for every entity the place of its input among those.

        The flags say whether the network can tell the two sides of a sequence apart, and the order of the views.
        """
        by_token = np.concatenate(
            [np.arange(self.graph.num_relations, dtype=np.uint64), row_digests(self.graph.counts)]
        )
        inputs = []
        for block in self._blocks(np.arange(self.graph.num_entities)):
            ragged = self._draw(block)
            labels = ragged.distances | offsets(ragged.starts) << 16 if token_order else ragged.distances
            views = digests(ragged.starts, by_token[ragged.tokens], labels)
            inputs.append(digests(ragged.groups, views, offsets(ragged.groups) * view_order))
        return np.unique(np.concatenate(inputs), return_index=True, return_inverse=True)[1:]

    def embeddings(self) -> Tensor:
        return self.heads.embeddings(np.arange(self.graph.num_entities))

    @torch.no_grad()
    def scores(self, queries: np.ndarray, candidates: np.ndarray | None = None) -> Tensor:
        return self._against_all(self.heads, queries[:, 0], queries[:, 1])

    def _against_all(self, anchor_heads: Heads, anchors: np.ndarray, types: np.ndarray) -> Tensor:
        backward, relations = np.divmod(types, self.graph.num_relations)
        ends = np.unique(backward).tolist()
        if len(ends) == 1:
            return anchor_heads.against(ends[0], anchors, relations, self.heads)
        scores = self.heads.vectors.new_empty(len(anchors), self.graph.num_entities)
        for end in ends:
            these = np.flatnonzero(backward == end)
            scores[these] = anchor_heads.against(end, anchors[these], relations[these], self.heads)
        return scores

    @torch.no_grad()
    def relation_scores(self, pairs: np.ndarray) -> Tensor:
        if not self.config.shares["relation"]:
            raise untrained("relation")
        return self.heads.relation_logits(*pairs.T)

    def scores_without(self, edges: np.ndarray, hiding: Hiding, candidates: np.ndarray | None = None) -> Tensor:
        """The anchor and the answer are embedded anew, from counts without the fact and walks that avoid it.

        Rivals keep their embeddings and nothing is mined again, since that would cost a pass over the graph for each
        fact. So the scores are close to those on a graph that never had the fact, and not equal to them.
        """

        def score(edges: np.ndarray, fresh: Heads, anchors: np.ndarray) -> Tensor:
            scores = self._against_all(fresh, anchors, edges[:, 1])
            backward, relations = np.divmod(edges[:, 1], self.graph.num_relations)
            for end in range(2):
                heads, tails = np.where(backward, [anchors + end, anchors], [anchors, anchors + end])
                columns = edges[:, 2 * end].astype(np.int64)
                scores[np.arange(len(edges)), columns] = fresh.link_scores(heads, relations, tails)
            return scores

        return self._without(edges, hiding, lambda edges: self.scores(edges[:, :2]), score)

    def relation_scores_without(self, triples: np.ndarray, hiding: Hiding) -> Tensor:
        """Both entities are embedded anew, as in `scores_without`."""
        return self._without(
            triples,
            hiding,
            lambda triples: self.relation_scores(triples[:, ::2]),
            lambda _, fresh, heads: fresh.relation_logits(heads, heads + 1),
        )

    @torch.no_grad()
    def _without(
        self,
        edges: np.ndarray,
        hiding: Hiding,
        unstated: Callable[[np.ndarray], Tensor],
        stated: Callable[[np.ndarray, Heads, np.ndarray], Tensor],
    ) -> Tensor:
        """A row for each edge, from `unstated` if it hides nothing.

        `stated` takes the others, heads that are bound to their two ends in turn, and the places of their first ends.
        """
        hidden = hidden_triples(self.graph, edges, hiding)
        hides = np.diff(hidden.indptr) > 0
        plain = unstated(edges[~hides])
        scores = plain.new_empty(len(edges), plain.shape[1])
        scores[np.flatnonzero(~hides)] = plain
        if hides.any():
            for block in self._blocks(np.flatnonzero(hides)):
                fresh = Heads(self.network, self._embed_ends(edges[block, ::2].ravel(), hidden[block.repeat(2)]))
                scores[block] = stated(edges[block], fresh, 2 * np.arange(len(block)))
        return scores

    def _embed_ends(self, ends: np.ndarray, own: csr_array) -> Embedded:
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
