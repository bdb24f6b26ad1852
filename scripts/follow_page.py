"""Run a page's shell and Python examples in order, in an empty folder, as a reader would.

    python scripts/follow_page.py README.md [--update]

With --update, a `text` block right after an example is replaced by what that example printed.
"""

import argparse
import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

EXAMPLE = re.compile(r"(?ms)^(```(sh|python)\n(.*?)^```\n)(\n```text\n.*?^```\n)?")
TIME_AND_MEMORY = re.compile(r" \([\d.,]+ s, [\d.,]+ .iB\)")  # which vary from run to run


def run_shell(code: str) -> str:
    """Use the graphkit of this Python, which stands for the page's `pip install`."""
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    code = re.sub(r"(?m)^pip install .*", "", code)
    done = subprocess.run(["bash", "-exc", code], env=variables, capture_output=True, text=True)
    if done.returncode or re.search(r"Warning\b|Traceback|^graphkit: ", done.stderr, re.MULTILINE):
        sys.exit(done.stderr)
    return done.stdout


def run_python(code: str, names: dict[str, Any]) -> str:
    """Run one example with the `names` that the earlier ones defined."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(record=True) as warned:
        exec(code, names)
    if warned:
        sys.exit(str(warned[0]))
    return printed.getvalue()


def follow(page: str) -> str:
    """Run the page's examples in the current folder, and return the page with their output."""
    names: dict[str, Any] = {}

    def run(example: re.Match[str]) -> str:
        block, language, code, shown = example.groups()
        printed = run_shell(code) if language == "sh" else run_python(code, names)
        print(printed, end="")
        printed = re.sub(r"(?m) +$", "", TIME_AND_MEMORY.sub("", printed))
        return f"{block}\n```text\n{printed}```\n" if shown else block

    updated, examples = EXAMPLE.subn(run, page)
    if not examples:
        sys.exit("The page has no examples.")
    return updated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--update", action="store_true")
    arguments = parser.parse_args()
    page = arguments.page.read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parents[1] / "data", Path(folder, "data"))
        with contextlib.chdir(folder):
            updated = follow(page)
    if arguments.update:
        arguments.page.write_text(updated, "utf-8")


if __name__ == "__main__":
    main()
