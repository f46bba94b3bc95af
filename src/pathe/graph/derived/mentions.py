"""Where one entity's name occurs in another's description or name."""

import numpy as np
import polars as pl

from pathe.graph.derived.terms import cosines, whole_vectors
from pathe.graph.derived.words import MOST_NAMESAKES, Texts, Words

LONGEST_NAME = 12
"""In words; a longer name is not looked for."""
_COMMON_SHARE, _COMMON_FLOOR = 0.01, 50
"""A name of one word is common if it is in more than this share of the texts, and in more than this many."""
_MOST_MENTIONS = 8


def mentions(texts: Texts) -> dict[str, np.ndarray]:
    """Pairs of entities by relation. The first name in a description tends to say what the entity is a kind of.

    Of several entities with one name, the likeliest is the one whose text is closest to the mentioning text.
    """
    found = _occurrences(texts, texts.descriptions)
    found = found.with_columns(rank=pl.int_range(pl.len()).over("text", "common"))
    rank, common, likeliest = pl.col("rank"), pl.col("common"), pl.col("likeliest")
    found = found.filter(rank < pl.when(common).then(2).otherwise(_MOST_MENTIONS)).join(_bearers(texts), on="name")
    cosine = cosines(whole_vectors(texts), found.select("text", "bearer").to_numpy())
    found = found.with_columns(cosine=cosine).with_columns(
        likeliest=pl.col("cosine") == pl.col("cosine").max().over("text", "name")
    )
    conditions = {
        "first mentions": ~common & (rank == 0) & likeliest,
        "next mentions": ~common & (rank == 1) & likeliest,
        "mentions": ~common & (rank > 1) & likeliest,
        "may mention": ~common & (rank <= 1) & ~likeliest,
        "uses the word": common & likeliest,
    }
    return _edges(texts, found, conditions)


def names_in_names(texts: Texts) -> dict[str, np.ndarray]:
    """Pairs of entities by relation: "lunar calendar" ends in "calendar", and holds "lunar"."""
    found = _occurrences(texts, texts.names)
    found = found.filter(pl.int_range(pl.len()).over("text").lt(_MOST_MENTIONS) | pl.col("last"))
    conditions = {
        "has a name that ends in": pl.col("last"),
        "has a name that holds": ~pl.col("last") & ~pl.col("common"),
    }
    return _edges(texts, found.join(_bearers(texts), on="name"), conditions)


def _edges(texts: Texts, found: pl.DataFrame, conditions: dict[str, pl.Expr]) -> dict[str, np.ndarray]:
    ends = "text", "bearer"
    return {
        relation: texts.entity_pairs(found.filter(condition).select(ends).sort(ends).to_numpy())
        for relation, condition in conditions.items()
    }


def _extended(hashes: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The 64-bit hashes of phrases that go on with one more word."""
    mixed = (hashes + words.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ mixed >> np.uint64(29)


def _openings(names: Words) -> tuple[list[np.ndarray], np.ndarray]:
    """The hashes of the names' first word, first two words and so on; and [texts] the hash of each whole name."""
    hashes, openings = np.zeros(len(names.lengths), np.uint64), []
    for position in range(min(LONGEST_NAME, names.lengths.max())):
        longer = np.flatnonzero((names.lengths > position) & (names.lengths <= LONGEST_NAME))
        hashes[longer] = _extended(hashes[longer], names.ids[names.starts[longer] + position])
        openings.append(hashes[longer])
    return openings, hashes


def _bearers(texts: Texts) -> pl.DataFrame:
    """The texts that have each name (columns name and bearer), for names that few entities share."""
    named = pl.DataFrame({"name": _openings(texts.names)[1], "size": texts.sizes}).with_row_index("bearer")
    few = pl.col("size").sum().over("name") <= MOST_NAMESAKES
    return named.filter(few, pl.col("name") != 0).select("name", pl.col("bearer").cast(pl.Int32))


def _occurrences(texts: Texts, words: Words) -> pl.DataFrame:
    """Each text's first use of each name but its own, in order, and never as part of a longer name.

    Columns: text; name; last, whether it ends the text; common.
    """
    openings, own = _openings(texts.names)
    known = _bearers(texts)["name"].implode()
    name, length = np.zeros(len(words.ids), np.uint64), np.zeros(len(words.ids), np.int8)
    starts, hashes = np.arange(len(words.ids), dtype=np.int32), np.zeros(len(words.ids), np.uint64)
    room = (words.starts[1:].astype(np.int32)[words.owners] - starts).astype(np.int16)
    for size, opening in enumerate(openings, 1):
        hashes = _extended(hashes, words.ids[starts + size - 1])
        begun = pl.Series(hashes).is_in(pl.Series(opening).implode()).to_numpy()
        starts, hashes = starts[begun], hashes[begun]
        whole = pl.Series(hashes).is_in(known).to_numpy() & (hashes != own[words.owners[starts]])
        name[starts[whole]], length[starts[whole]] = hashes[whole], size
        starts, hashes = starts[room[starts] > size], hashes[room[starts] > size]

    starts = np.flatnonzero(length).astype(np.int32)
    reach = np.maximum.accumulate(starts + length[starts])
    starts = starts[np.diff(reach, prepend=0) > 0]
    columns = {"text": words.owners, "name": name, "last": length == room, "single": length == 1}
    found = pl.DataFrame({key: column[starts] for key, column in columns.items()})
    frequent = pl.len().over("name") > max(_COMMON_FLOOR, _COMMON_SHARE * len(texts))
    found = found.unique(["text", "name"], keep="first", maintain_order=True)
    return found.select("text", "name", "last", common=pl.col("single") & frequent)
