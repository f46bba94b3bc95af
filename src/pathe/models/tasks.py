"""What a model is asked for: the missing end of a link, or the relation between two entities."""

from collections.abc import Sequence
from typing import Literal, get_args

from pathe.config import check_choice
from pathe.errors import PatheError, option

Task = Literal["link", "relation"]
TASKS = get_args(Task)


def require_task(trained_for: Sequence[str], task: str) -> None:
    """Refuse to read a head of a model that its loss never trained."""
    check_choice(option("task"), task, TASKS)
    if task not in trained_for:
        raise untrained(task)


def untrained(task: str) -> PatheError:
    asked = {"link": "rank entities, score triples or explain them", "relation": "rank relations"}[task]
    return PatheError(f"this model was not trained to {asked}; train one with {option('task', task)}")
