import hashlib
from pathlib import Path

from stage import launch, write_json

from pathe.report.results import result_files


def index() -> None:
    """List the results that exist with their checksums. Tables and figures depend on this one file, not on each."""
    files = (path for path in map(Path, result_files()) if path.is_file())
    checksums = {path.as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in files}
    write_json(checksums, Path("metrics/study/index.json"))


if __name__ == "__main__":
    launch(index)
