"""The public face of the audit: from tables, and a study's labels, to a report."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from graphkit.audit.analyses import run_analyses
from graphkit.audit.inputs import find_tables, read_tables, scoring_models
from graphkit.audit.options import AuditOptions
from graphkit.audit.plan import Labels
from graphkit.audit.report.page import audit_report
from graphkit.audit.sample import Sample
from graphkit.audit.study_labels import labels_of_sample
from graphkit.core.io.simulated import any_is_simulated
from graphkit.core.public import public
from graphkit.core.report.report import Report, check_folder
from graphkit.core.results.origin import Origin, origin_of
from graphkit.errors import InputError
from graphkit.spelling import mention
from graphkit.study import Study


@public(AuditOptions)
def audit_feed(
    tables: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    study: Study | str | Path | None = None,
    *,
    by: str | None = None,
    name_all: bool = False,
    min_followers: int | None = None,
    labelling: str | None = None,
    communities: int | None = None,
    level: float | None = None,
    names: Any = None,
    control: str | None = None,
    feed: str | None = None,
    top: int | None = None,
    repeats: bool = False,
    from_: str | date | None = None,
    to: str | date | None = None,
    windows: str = "given",
    split: str | date | None = None,
    method: str = "jackknife",
    placebo: bool = False,
    placebo_runs: int = 50,
    toxic_from: float = 0.5,
    leaning_range: Sequence[float] | None = None,
    drop_unlisted: bool = False,
    trust_supply: bool = False,
    seed: int = 0,
    ids: str | None = None,
    dates: str | None = None,
    force: bool = False,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
) -> Report:
    """Measure what a feed amplifies.

    Args:
        tables: A folder, or a mapping from the tables' names to data frames or files.
        out: A folder for the report's page, tables and figures. Without it, nothing is written.
        study: A study or its folder, which gives the authors' communities and leaning.

    Returns:
        The report, whose `tables` and `figures` are dictionaries.

    Example:
        >>> friends = pd.DataFrame({"participant": "p1", "author": ["ann", "bo"]})
        >>> posts = pd.DataFrame({"post": range(8), "author": ["ann", "bo"] * 4})
        >>> seen = posts.iloc[[0, 1, 2, 4]].assign(participant="p1")
        >>> tables = {"friends": friends, "posts": posts, "impressions": seen}
        >>> report = graphkit.audit_feed(tables, by="author", name_all=True)
        >>> report.tables["amplification"]["amplification_pct"].tolist()
        [50.0, -50.0]
    """
    options = AuditOptions.of(
        by=by,
        name_all=name_all,
        min_followers=min_followers,
        labelling=labelling,
        communities=communities,
        level=level,
        names=names,
        control=control,
        feed=feed,
        top=top,
        repeats=repeats,
        from_=from_,
        to=to,
        windows=windows,
        split=split,
        method=method,
        placebo=placebo,
        placebo_runs=placebo_runs,
        toxic_from=toxic_from,
        leaning_range=leaning_range,
        drop_unlisted=drop_unlisted,
        trust_supply=trust_supply,
        seed=seed,
        ids=ids,
        dates=dates,
        force=force,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
    )
    known = None
    if out is not None:
        check_folder(out, force)
    if study is not None:
        known = (study if isinstance(study, Study) else Study(study)).label_table()
    elif labelling or options.choice.says_a_level:
        raise InputError(f"A labelling is one of a study's. Give it as {mention('study')}.")
    elif names is not None:
        raise InputError(
            f"{mention('names')} is for a study's communities. Give it as {mention('study')}."
        )
    sources = find_tables(tables)
    sample = Sample(read_tables(sources, options), options)
    labels = Labels() if known is None else labels_of_sample(known, sample, options)

    files = {
        name: Path(source).expanduser()
        for name, source in sources.items()
        if isinstance(source, str | Path)
    }
    name = "given in Python" if isinstance(tables, Mapping) else Path(tables).resolve().name
    origins = [Origin(name, any_is_simulated(files.values()), "Tables")]
    if known is not None:
        origins.append(origin_of(*(view.chain for view in known.views)))
    report = audit_report(
        run_analyses(sample, labels, options),
        study=None if known is None else known.provenance,
        models=scoring_models(files["posts"]) if "posts" in files else {},
        origins=origins,
    )
    return report.write(out, force)
