"""TF-IDF vectors of texts, in three views: the whole text, the description's wording and the name's spelling.

Each is float32 [texts, terms], and a product of two rows is their cosine.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from pathe.graph.derived.words import Texts, Words, numbered
from pathe.graph.graph import spans

_STEM = 5
"""A word's first letters stand for its stem, which needs no knowledge of the language."""
_GRAM = 4
_MOST_GRAMS = 24


def whole_vectors(texts: Texts) -> csr_array:
    words = len(texts.vocabulary)
    counts = _counts(texts.names, words) + _counts(texts.descriptions, words, decay=0.2)
    stems = _incidence(np.arange(words), numbered(texts.vocabulary.str.head(_STEM)), words)
    return _tf_idf(counts, counts @ stems)


def description_vectors(texts: Texts) -> csr_array:
    single = _counts(texts.descriptions, len(texts.vocabulary), decay=0.4)
    return _tf_idf(single, 0.5 * _pair_counts(texts.descriptions, decay=0.7))


def name_vectors(texts: Texts) -> csr_array:
    used = np.flatnonzero(np.bincount(texts.names.ids))
    padded = "<" + texts.vocabulary.gather(used) + ">"
    sizes = np.clip(padded.str.len_chars().to_numpy().astype(np.int64) - _GRAM + 1, 1, _MOST_GRAMS)
    words, offsets = spans(np.zeros_like(sizes), sizes)
    grams = numbered(padded.gather(words).str.slice(pl.Series(offsets), _GRAM))
    spelling = _counts(texts.names, len(texts.vocabulary)) @ _incidence(used[words], grams, len(texts.vocabulary))
    return _tf_idf(spelling, _pair_counts(texts.names))


def cosines(vectors: csr_array, pairs: np.ndarray) -> np.ndarray:
    """[n]: the cosine of each of the [n, 2] pairs of texts."""
    parts = np.array_split(pairs, 1 + len(pairs) // 100_000)
    return np.concatenate([(vectors[part[:, 0]] * vectors[part[:, 1]]).sum(axis=1) for part in parts])


def _incidence(rows: np.ndarray, columns: np.ndarray, height: int) -> csr_array:
    places = rows.astype(np.int32), columns
    return csr_array((np.ones(len(rows), np.float32), places), shape=(height, columns.max(initial=0) + 1))


def _counts(words: Words, width: int, decay: float = 0.0) -> csr_array:
    """A word at position p counts 1 / (1 + decay · p), since a description starts with what the entity is."""
    starts = words.starts.astype(np.int32)
    positions = np.arange(len(words.ids), dtype=np.int32) - starts[words.owners]
    weights = 1 / (1 + decay * positions.astype(np.float32))
    counts = csr_array((weights, words.ids.copy(), starts), shape=(len(starts) - 1, width))
    counts.sum_duplicates()
    return counts


def _pair_counts(words: Words, decay: float = 0.0) -> csr_array:
    """As `_counts`, for pairs of adjacent words."""
    adjacent = words.owners[:-1] == words.owners[1:]
    ids = numbered(pl.Series(words.ids[:-1][adjacent].astype(np.int64) << 32 | words.ids[1:][adjacent]))
    return _counts(Words.of(np.maximum(words.lengths - 1, 0), ids), ids.max(initial=0) + 1, decay)


def _tf_idf(*counts: csr_array) -> csr_array:
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import

    joined = hstack(counts, format="csr")
    np.sqrt(joined.data, out=joined.data)
    vectors = csr_array(TfidfTransformer().fit(joined).transform(joined, copy=False))
    # A term of one text adds to its length, but to no product.
    vectors.data[(np.bincount(vectors.indices) == 1)[vectors.indices]] = 0
    vectors.eliminate_zeros()
    vectors.sort_indices()
    return vectors
