import errno
import subprocess
import sys

# A limit on the size of files fails a write as a full disk does, at any byte that we choose.
WRITE_UNTIL_FULL = """
import gc, resource
from pathlib import Path
import pyarrow as pa, xlsxwriter
from graphkit.core.io.writing import write_parquet, write_text, write_workbook

writers = {
    "t.csv": lambda tables, path: write_text(tables, path, path.name),
    "t.csv.gz": lambda tables, path: write_text(tables, path, path.name),
    "t.parquet": lambda tables, path: write_parquet(tables, path, {}),
    "t.xlsx": lambda tables, path: write_workbook(tables, path, "{}"),
}
for name, write in writers.items():
    for rows in (2, 2000):
        tables = [pa.table({"account": [str(n**5) for n in range(rows)]})] * 2
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        write(tables, Path(name))
        size = Path(name).stat().st_size
        for room in (0, size // 2, size - 1):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
            try:
                write(tables, Path(name))
            except OSError as error:
                print(error.errno)
            gc.collect()
"""


def test_every_writer_ends_in_a_plain_error_on_a_full_disk(tmp_path):
    words = [sys.executable, "-c", WRITE_UNTIL_FULL]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout.split()) == ("", [str(errno.EFBIG)] * 24)
    assert all(path.name.startswith("t.") for path in tmp_path.iterdir())
