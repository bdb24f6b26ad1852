"""Run a page's shell and Python examples in order, in an empty folder, as a reader would.

python scripts/follow_page.py README.md
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def follow(page: Path) -> None:
    """With the graphkit of this Python, which stands for the page's `pip install`."""
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    if not blocks:
        sys.exit(f"{page} has no examples.")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).parents[1] / "data", Path(folder, "data"))
        for language, code in blocks:
            runner = ["bash", "-exc"] if language == "sh" else [sys.executable, "-c"]
            code = re.sub(r"(?m)^pip install .*", "", code)
            done = subprocess.run(
                [*runner, code], cwd=folder, env=variables, capture_output=True, text=True
            )
            print(done.stdout, end="")
            if done.returncode or re.search(r"Warning\b|Traceback", done.stderr):
                sys.exit(done.stderr)


if __name__ == "__main__":
    follow(Path(sys.argv[1]))
