import gzip
import subprocess
import sys

import openpyxl
import pytest

from tests.support import built_edges

# Refuses each file with half a gibibyte more than the program itself needs.
CAPPED = """
import resource, sys, psutil
from graphkit import GraphkitError, Study
study = Study("study", threads=1)
study.build("good.csv", "retweets")
cap = psutil.Process().memory_info().data + (512 << 20)
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for name in sys.argv[1:]:
    try:
        study.build(name, "retweets")
    except GraphkitError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_input_past_a_limit_is_refused_under_a_memory_cap(study, tmp_path):
    endless = gzip.compress(b"7" * (1 << 24)) * 256  # 4 GiB without a line break
    starts = {
        "first.csv.gz": b"",
        "later.csv.gz": b"source,target\n" + b"1,2\n" * 400_000,
        "tweets.jsonl.gz": b'{"id": "1"}\n',
    }
    for name, start in starts.items():
        (tmp_path / name).write_bytes(gzip.compress(start) + endless)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "source", "stray"
    book.save(tmp_path / "wide.xlsx")
    (tmp_path / "good.csv").write_text("source,target\n1,2\n")
    words = [sys.executable, "-c", CAPPED, *starts, "wide.xlsx"]
    messages = subprocess.check_output(words, cwd=tmp_path, text=True).splitlines()
    reasons = ["line 1 is longer", "a row of over", "line 2 is longer", "spans over"]
    assert [reason in line for reason, line in zip(reasons, messages, strict=True)] == [True] * 4
    assert built_edges(study, "retweets") == {("1", "2"): 1}
