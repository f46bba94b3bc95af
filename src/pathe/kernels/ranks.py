"""Count the rivals that score above an answer, in one pass over its row of scores."""

import numpy as np

from pathe.kernels.threads import in_lanes, kernel


def rivals_ahead(
    scores: np.ndarray,
    cut: int,
    rows: np.ndarray,
    answers: np.ndarray,
    starts: np.ndarray,
    known: np.ndarray,
    tie_halves: int = 1,
) -> np.ndarray:
    """out[i, part] = Σ_j [s_j > s_answer] + tie_halves/2·[s_j = s_answer], for s = scores[rows[i]] and j not known.

    scores: [rows, columns]. Part 0 sums the columns below `cut`, and part 1 the others. Row r's known columns are
    known[starts[r]:starts[r + 1]], and include its answers. A NaN in a row makes its result NaN.
    """
    out = np.empty((len(rows), 2))
    arguments = np.ascontiguousarray(scores), cut, rows, answers, starts, known, tie_halves, out
    in_lanes(lambda lane, lanes: _count(lane, lanes, *arguments), len(rows) * scores.shape[1] >> 20)
    return out


@kernel
def _ahead(scores: np.ndarray, bar: float, tie_halves: int) -> float:
    # 32-bit sums fill a vector register with as many lanes as the scores do.
    above, level, broken = np.int32(0), np.int32(0), False
    for j in range(len(scores)):
        above = np.int32(above + np.int32(scores[j] > bar))
        level = np.int32(level + np.int32(scores[j] == bar))
        broken |= scores[j] != scores[j]
    return np.nan if broken else float(above) + tie_halves * float(level) / 2


@kernel
def _count(
    lane: int,
    lanes: int,
    scores: np.ndarray,
    cut: int,
    rows: np.ndarray,
    answers: np.ndarray,
    starts: np.ndarray,
    known: np.ndarray,
    tie_halves: int,
    out: np.ndarray,
) -> None:
    for i in range(len(rows) * lane // lanes, len(rows) * (lane + 1) // lanes):
        row = scores[rows[i]]
        bar = row[answers[i]]
        below = beyond = 0
        for j in known[starts[rows[i]] : starts[rows[i] + 1]]:
            halves = 2 * int(row[j] > bar) + tie_halves * int(row[j] == bar)
            below += halves * (j < cut)
            beyond += halves * (j >= cut)
        out[i, 0] = _ahead(row[:cut], bar, tie_halves) - below / 2
        out[i, 1] = _ahead(row[cut:], bar, tie_halves) - beyond / 2
