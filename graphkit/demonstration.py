"""The demo: a small simulated crawl, taken through every stage."""

from pathlib import Path
from typing import Any

from graphkit.errors import StudyError
from graphkit.simulate.files import simulate_crawl
from graphkit.store.records import GraphStore
from graphkit.store.writing import create_study
from graphkit.study import Study

SCALE = 0.003
SIMULATED = "simulated"


def demo(path: str | Path, **compute: Any) -> Study:
    """The crawl and its truth go in the study's folder `simulated`."""
    study = Study(path, **compute)
    follows = study.path / SIMULATED / "follows"
    for graph in ("follows", "retweets"):
        built = GraphStore(study.path, graph).find("build")
        patterns = built.record.notes["patterns"] if built else []
        if built and [Path(each).parts[-2:] for each in patterns] != [follows.parts[-2:]]:
            raise StudyError(f"{path} holds a study of other data. Give the demo a new folder.")
    create_study(study.path)
    if not follows.exists():
        simulate_crawl(follows.parent, SCALE)
    study.run(follows=follows)
    return study
