from dataclasses import dataclass
from typing import Literal

import pytest

from pathe import PatheError
from pathe.config import build_sections, parse_pairs, read_settings


@dataclass(frozen=True, kw_only=True)
class Example:
    rate: float = 1.0
    steps: int | None = 3
    hide: bool = False
    pooling: Literal["avg", "none"] | None = "avg"


def test_values_are_converted_by_the_type_of_their_field(tmp_path):
    file = tmp_path / "config.yaml"
    file.write_bytes("\ufeffmodel:\r\n  rate: 1e-3\r\n  steps: 1e3\r\n  hide: yes\r\n  pooling: none\r\n".encode())
    expected = Example(rate=0.001, steps=1000, hide=True, pooling="none")
    assert build_sections(read_settings(file), model=Example) == [expected]
    assert build_sections(parse_pairs(["model.steps = auto"]), model=Example) == [Example(steps=None)]


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("model.step=1", "did you mean model.steps"),
        ("steps=1", "did you mean model.steps"),
        ("model.steps=1.5", "whole number"),
        ("model.steps=none", "whole number or auto; for none, give 0"),
        ("model.steps=None", "for none, give 0"),
        ("model.rate=nan", "finite number"),
        ("model.hide=maybe", "true or false"),
        ("model.pooling=max", "one of avg, none"),
        ("model.rate", "KEY=VALUE"),
    ],
)
def test_a_mistake_names_the_key_and_the_way_out(pair, message):
    with pytest.raises(PatheError, match=message):
        build_sections(parse_pairs([pair]), model=Example)
