"""An entity table's texts as sequences of word numbers.

Entities with the same name and description share one text, and texts are sorted. So whatever is found among texts,
ties included, depends neither on the order of the table's rows nor on its ids.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from pathe.graph.graph import spans

MOST_WORDS = 100
"""A longer name or description is read up to here."""
MOST_NAMESAKES = 12
"""A name or a text that more entities share points to none of them."""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = rf"[[{_UNSPACED}]&&\w]\p{{M}}*|[\w--[_{_UNSPACED}]]+"
"""In a script without spaces each character counts as a word, so its words are found as phrases are."""
_PLURALS = {r"(\w{2})ies$": "${1}y", r"(ss|x|ch|sh)es$": "${1}", r"(\w{2}[^s])s$": "${1}"}
_CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class Words:
    """A sequence of words for each text."""

    starts: np.ndarray
    """[texts + 1]: where each text begins in `ids`."""
    ids: np.ndarray
    """int32 [words]: places in the vocabulary."""

    @staticmethod
    def of(lengths: np.ndarray, ids: np.ndarray) -> "Words":
        return Words(_starts(lengths), ids)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """int32 [words]: the text of each word."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)


@dataclass(frozen=True, eq=False, kw_only=True)
class Texts:
    """The distinct pairs of name and description."""

    whole: pl.Series
    """Each as "name: description"."""
    vocabulary: pl.Series
    """Sorted, in lower case and without plural endings."""
    names: Words
    descriptions: Words
    member_starts: np.ndarray
    """[texts + 1]: where each text's entities begin in `members`."""
    members: np.ndarray
    """Rows of the table."""

    def __len__(self) -> int:
        return len(self.whole)

    @property
    def sizes(self) -> np.ndarray:
        """[texts]: how many entities have each."""
        return np.diff(self.member_starts)

    def entity_pairs(self, pairs: np.ndarray) -> np.ndarray:
        """[n, 2] pairs of texts as all the pairs of two different entities that have them."""
        pairs = pairs.copy()
        for end in (0, 1):
            kept, places = spans(self.member_starts[pairs[:, end]], self.member_starts[pairs[:, end] + 1])
            pairs = pairs[kept]
            pairs[:, end] = self.members[places]
        return pairs[pairs[:, 0] != pairs[:, 1]]


def read_texts(rows: pl.DataFrame) -> Texts:
    """The texts of a table with the columns name and description. An entity with no letter or digit there has none."""
    columns = "name", "description"
    distinct = (
        rows.select(pl.col(columns).fill_null("").str.strip_chars())
        .with_row_index("row")
        .filter(pl.any_horizontal(pl.col(columns).str.contains(_WORD)))
        .group_by(columns)
        .agg("row")
        .sort(columns)
    )
    vocabulary, words = _split(pl.concat([distinct["name"], distinct["description"].rename("name")]))
    count, middle = len(distinct), words.starts[len(distinct)]
    whole = pl.concat_str(pl.col(columns).replace("", None), separator=": ", ignore_nulls=True)
    return Texts(
        whole=distinct.select(whole).to_series(),
        vocabulary=vocabulary,
        names=Words(words.starts[: count + 1], words.ids[:middle]),
        descriptions=Words(words.starts[count:] - middle, words.ids[middle:]),
        member_starts=_starts(distinct["row"].list.len().to_numpy()),
        members=distinct["row"].explode().drop_nulls().to_numpy().astype(np.int32),
    )


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _split(texts: pl.Series) -> tuple[pl.Series, Words]:
    lengths, chunks = [], []
    for start in range(0, len(texts) + 1, _CHUNK):
        folded = texts.slice(start, _CHUNK).str.normalize("NFKC").str.to_lowercase()
        words = folded.str.extract_all(_WORD).list.head(MOST_WORDS)
        lengths.append(words.list.len().to_numpy())
        chunks.append(words.explode().drop_nulls().to_arrow())
    coded = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
    singular = pl.Series(coded.dictionary, dtype=pl.String)
    for ending, replacement in _PLURALS.items():
        singular = singular.str.replace(ending, replacement)
    return singular.unique().sort(), Words.of(np.concatenate(lengths), numbered(singular)[coded.indices])


def numbered(values: pl.Series) -> np.ndarray:
    """int32: the place of each value among the distinct ones, sorted."""
    return values.rank("dense").to_numpy().astype(np.int32) - 1
