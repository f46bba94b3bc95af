"""The largest input that is accepted. Within these, an edge's key fits 64 bits and its position 32."""

from pathe.errors import PatheError

LIMITS = {
    "bytes of text": 2_000_000_000,
    "rows": 100_000_000,
    "columns": 1_000,
    "entities": 20_000_000,
    "relations": 10_000,
    "bytes in one label": 10_000,
}


def check_limit(where: object, what: str, count: int, advice: str = "use a part of the graph") -> None:
    if count > LIMITS[what]:
        raise PatheError(f"{where}: more than the limit of {LIMITS[what]:,} {what}; {advice}")
