"""Each text's nearest others, by TF-IDF or by a sentence encoder. The work grows in step with the number of texts."""

import numpy as np
import torch
from scipy.sparse import csr_array, csr_matrix

from pathe.graph.derived.terms import cosines, description_vectors, name_vectors, whole_vectors
from pathe.graph.derived.words import MOST_NAMESAKES, Texts
from pathe.graph.graph import spans

PRODUCTS, PRODUCTS_A_TEXT = 100_000_000, 1000
"""A sparse search multiplies as many pairs of weights as the larger of these allows. Within that, it is exact."""
MOST_EXACT = 20_000
"""A dense search is exact for up to this many texts."""
_LEAST_COSINE = 0.1
_CANDIDATES = 12


def similar(texts: Texts) -> dict[str, np.ndarray]:
    """Pairs of entities by relation, by the TF-IDF of the whole text and of the description."""
    whole = nearest_sparse(whole_vectors(texts), 5)
    return {
        "reads most like": _edges(texts, whole[:, :2], twins=True),
        "reads like": _edges(texts, whole[:, 2:]),
        "is described like": _edges(texts, nearest_sparse(description_vectors(texts), 4)),
    }


def similar_names(texts: Texts) -> dict[str, np.ndarray]:
    return {"is named like": _edges(texts, nearest_sparse(name_vectors(texts), 2))}


def similar_in_meaning(texts: Texts, vectors: np.ndarray) -> dict[str, np.ndarray]:
    """The same for a sentence encoder's [texts, width] vectors."""
    nearest = nearest_dense(vectors, 6)
    return {
        "is closest in meaning to": _edges(texts, nearest[:, :2], twins=True),
        "is close in meaning to": _edges(texts, nearest[:, 2:]),
    }


def _edges(texts: Texts, nearest: np.ndarray, twins: bool = False) -> np.ndarray:
    """twins: also join the entities that have the very same text."""
    if twins:
        nearest = np.column_stack([nearest, np.arange(len(texts), dtype=np.int32)])
    listed = (nearest >= 0) & (texts.sizes[nearest] <= MOST_NAMESAKES)
    return texts.entity_pairs(np.stack([listed.nonzero()[0], nearest[listed]], axis=1, dtype=np.int32))


def nearest_sparse(vectors: csr_array, count: int) -> np.ndarray:
    """int32 [rows, count]: each row's nearest others, best first, and then -1 if too few are alike.

    An inverted index proposes candidates, and their exact cosines order them.
    """
    from sparse_dot_topn import sp_matmul_topn

    nearest = np.full((vectors.shape[0], count), -1, np.int32)
    if not vectors.nnz:
        return nearest
    index = _inverted_index(vectors)
    found = sp_matmul_topn(index.T.tocsr(), index, _CANDIDATES, n_threads=torch.get_num_threads()).tocoo()
    del index
    pairs = np.stack([found.row, found.col], axis=1)[found.row != found.col]
    cosine = cosines(vectors, pairs)
    pairs, cosine = pairs[cosine >= _LEAST_COSINE], cosine[cosine >= _LEAST_COSINE]
    rows, others = pairs[np.argsort(pairs[:, 0] - cosine.astype(np.float64) / 2, kind="stable")].T
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    nearest[rows[ranks < count], ranks[ranks < count]] = others[ranks < count]
    return nearest


def _inverted_index(vectors: csr_array) -> csr_matrix:
    """[lists, rows]: the rows that have each term, with their weights.

    A term of n rows costs n² products. So the lists of the commonest terms, which weigh least, are cut into runs.
    """
    by_term = vectors.T.tocsr()
    sizes = np.diff(by_term.indptr).astype(np.int64)
    allowed, run = max(PRODUCTS, PRODUCTS_A_TEXT * vectors.shape[0]), int(sizes.max())
    while run > _CANDIDATES and sizes @ np.minimum(sizes, run) > allowed:
        run = run * 3 // 4
    terms, runs = spans(np.zeros_like(sizes), -(-sizes // run))
    starts = np.append(by_term.indptr[terms] + run * runs, by_term.nnz).astype(by_term.indptr.dtype)
    return csr_matrix((by_term.data, by_term.indices, starts), shape=(len(terms), vectors.shape[0]))


def nearest_dense(vectors: np.ndarray, count: int) -> np.ndarray:
    """int32 [rows, up to count]: each row's nearest others by the cosine around the mean, best first."""
    centred = torch.tensor(vectors, dtype=torch.float32)
    centred -= centred.mean(0)
    torch.nn.functional.normalize(centred, out=centred)
    wanted = min(count + 1, len(centred))
    if len(centred) <= MOST_EXACT:
        found = torch.cat([(block @ centred.T).topk(wanted).indices for block in centred.split(1024)]).numpy()
    else:
        from usearch.index import Index

        index = Index(ndim=centred.shape[1], metric="cos", dtype="i8")
        index.add(np.arange(len(centred)), centred.numpy(), threads=1)  # more would make the index vary between runs
        found = index.search(centred.numpy(), wanted, threads=torch.get_num_threads()).keys.astype(np.int64)
    itself_last = np.argsort(found == np.arange(len(found))[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last[:, :-1], axis=1).astype(np.int32)
