from collections.abc import Sequence

Columns = str | Sequence[str | int] | None
