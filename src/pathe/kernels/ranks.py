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
    ties_last: bool = False,
) -> np.ndarray:
    """out[i, part] = Σ_j [s_j > s_answer] + ½·[s_j = s_answer], for s = scores[rows[i]] and j not known for that row.

    scores: [rows, columns]. Part 0 sums the columns below `cut`, and part 1 the others. Row r's known columns are
    known[starts[r]:starts[r + 1]], and include its answers. A NaN in a row makes its result NaN.
    ties_last: a tie counts 1.
    """
    out = np.empty((len(rows), 2))
    arguments = np.ascontiguousarray(scores), cut, rows, answers, starts, known, ties_last, out
    in_lanes(lambda lane, lanes: _count(lane, lanes, *arguments), len(rows) * scores.shape[1] >> 20)
    return out


@kernel
def _halves(score: float, bar: float, ties_last: bool) -> np.int32:
    return np.int32(np.int32(score >= bar) + np.int32(score >= bar if ties_last else score > bar))


@kernel
def _ahead(scores: np.ndarray, bar: float, ties_last: bool) -> float:
    # 32-bit sums fill a vector register with as many lanes as the scores do.
    halves, broken = np.int32(0), False
    for j in range(len(scores)):
        halves = np.int32(halves + _halves(scores[j], bar, ties_last))
        broken |= scores[j] != scores[j]
    return np.nan if broken else float(halves) / 2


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
    ties_last: bool,
    out: np.ndarray,
) -> None:
    for i in range(len(rows) * lane // lanes, len(rows) * (lane + 1) // lanes):
        row = scores[rows[i]]
        bar = row[answers[i]]
        below = beyond = 0
        for j in known[starts[rows[i]] : starts[rows[i] + 1]]:
            halves = int(_halves(row[j], bar, ties_last))
            below += halves * (j < cut)
            beyond += halves * (j >= cut)
        out[i, 0] = _ahead(row[:cut], bar, ties_last) - below / 2
        out[i, 1] = _ahead(row[cut:], bar, ties_last) - beyond / 2
