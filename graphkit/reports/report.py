"""A report: tables and figures, as files and as one page that needs nothing beside it."""

import base64
import html
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

import graphkit
from graphkit.errors import InputError
from graphkit.reports.pages import render
from graphkit.reports.style import FORMATS, Figure
from graphkit.store.files import atomically, load_json, refuse_to_replace, save_json
from graphkit.tables.writing import write_text

_MANIFEST = "report.json"
_ROWS_SHOWN = 400


@dataclass
class Report:
    title: str
    settings: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    headlines: list[str | pd.DataFrame] = field(default_factory=list)  # for the terminal
    inputs: list[str] = field(default_factory=list)  # files that it must not replace
    page: Path | None = None  # once it is written
    _blocks: list[tuple[str, Any]] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"Report({self.title!r}, tables={list(self.tables)}, figures={list(self.figures)})"

    def section(self, heading: str, *paragraphs: str) -> None:
        self._blocks.append(("heading", heading))
        self.say(*paragraphs)

    def say(self, *paragraphs: str) -> None:
        self._blocks += [("text", each) for each in paragraphs if each]

    def warn(self, text: str) -> None:
        """It stands out on the page, and is printed too."""
        self._blocks.append(("warning", text))
        self.headlines.append(f"Warning: {text}")

    def draw(self, name: str, figure: Figure) -> None:
        self.figures[name] = figure
        self._blocks.append(("figure", name))

    def show(self, table: pd.DataFrame, folded: str | None = None) -> None:
        """With `folded`, the table opens from a line that says this."""
        shown = table.dropna(axis="columns", how="all").head(_ROWS_SHOWN)
        if len(table):
            self._blocks.append(
                (
                    "table",
                    {
                        "folded": folded,
                        "more": len(table) - len(shown),
                        "columns": [
                            (str(name).replace("_", " "), pd.api.types.is_numeric_dtype(kind))
                            for name, kind in shown.dtypes.items()
                        ],
                        "rows": list(shown.itertuples(index=False)),
                    },
                )
            )

    def _html(self, svgs: dict[str, bytes]) -> str:
        pictures = {name: base64.b64encode(svg).decode() for name, svg in svgs.items()}
        return render("report.html", title=self.title, blocks=self._blocks, pictures=pictures)

    def _repr_html_(self) -> str:
        page = html.escape(self._html({n: f.as_bytes("svg") for n, f in self.figures.items()}))
        return f'<div><iframe srcdoc="{page}" sandbox width="100%" height="700"></iframe></div>'

    def write(self, out: str | Path | None) -> "Report":
        """It replaces an earlier report's files, and no others. With None, nothing is written."""
        if out is None:
            return self
        folder = Path(out).expanduser()
        names = [f"{name}.csv" for name in self.tables]
        names += [name + suffix for name in self.figures for suffix in FORMATS] + ["report.html"]
        earlier = check_folder(folder, names)
        refuse_to_replace(self.inputs, (folder / name for name in names + earlier))
        drawn = {name: figure.in_every_format() for name, figure in self.figures.items()}
        folder.mkdir(parents=True, exist_ok=True)
        manifest = {"graphkit": graphkit.__version__, "title": self.title, **self.settings}
        save_json(folder / _MANIFEST, manifest | {"files": sorted({*names, *earlier})})
        for name in names:
            stem, _, kind = name.rpartition(".")
            with atomically(folder / name, durable=False) as draft:
                if kind == "csv":
                    table = pa.Table.from_pandas(self.tables[stem], preserve_index=False)
                    write_text([table], draft, name)
                elif kind == "html":
                    draft.write_text(
                        self._html({n: each[".svg"] for n, each in drawn.items()}), "utf-8"
                    )
                else:
                    draft.write_bytes(drawn[stem][f".{kind}"])
        for name in set(earlier) - set(names):
            (folder / name).unlink(missing_ok=True)
        save_json(folder / _MANIFEST, manifest | {"files": names})
        self.page = folder / "report.html"
        return self


def check_folder(folder: Path, names: list[str]) -> list[str]:
    """The files of an earlier report there. A file of the user's is never written over."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. A report is a folder.")
    try:
        earlier = [_MANIFEST, *(Path(name).name for name in load_json(folder / _MANIFEST)["files"])]
    except (OSError, ValueError, KeyError, TypeError):
        earlier = []
    for name in [_MANIFEST, *names]:
        if name not in earlier and (folder / name).exists():
            raise InputError(
                f"{folder / name} is not part of an earlier report. Use another --out."
            )
    return earlier[1:]


def settings_of(options: Any) -> dict[str, Any]:
    """For the record. Reports are passed around, so a table is given without its folder."""
    settings = {name.rstrip("_"): value for name, value in vars(options).items()}
    for entry in fields(options):
        if entry.metadata.get("table") and (table := settings[entry.name]) is not None:
            settings[entry.name] = Path(table).name if isinstance(table, str) else "given in Python"
    return settings
