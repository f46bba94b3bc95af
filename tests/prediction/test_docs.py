"""The commands and the Python of the guides, run as they are written. Only the tutorial trains at full length."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHOWN = {
    "own-graph": [
        "Ada Adler —works at→ Acme Foods —based in→ Leeds",
        "Mara Lind —works at→ Nord Tools —based in→ Malmö",
        "confidence",
        "Ada Adler (reader:",
        "(book:",
    ],
    "discovery": ["popularity", "priority", "←involves—"],
    "audit": ["path_found", "lives in"],
}


@pytest.mark.parametrize("page", SHOWN)
def test_the_guide_runs(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed, text = "", (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
            continue
        for line in block.replace("\\\n", " ").splitlines():
            _, *arguments = shlex.split(line)
            if arguments[0] == "train" and page != "own-graph":
                arguments += ["--set", "train.steps=40"]
            result = run(*arguments)
            assert result.exit_code == 0, f"{line}\n{result.stderr}"
            printed += result.stdout
    for expected in SHOWN[page]:
        assert expected in printed
