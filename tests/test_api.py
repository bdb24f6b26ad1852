"""The public API, held to the options' dataclasses."""

import ast
import inspect
import re
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest

import graphkit
from graphkit import GraphkitError, Study
from graphkit.audit.options import AuditOptions
from graphkit.cli.main import main
from graphkit.cofollow.options import CofollowOptions, SimilarOptions
from graphkit.communities.options import MethodOptions, ProfileOptions
from graphkit.compare.options import AgreementOptions, CompareOptions
from graphkit.core.compute.options import ComputeOptions
from graphkit.core.io.options import AccountReadingOptions
from graphkit.core.pipeline.table import commands, stages_of
from graphkit.core.public import with_parameters
from graphkit.core.report.options import PlotOptions
from graphkit.core.results.options import NamingOptions
from graphkit.explorer.options import ExploreOptions
from graphkit.export.options import ExportOptions, PlaceOptions
from graphkit.ingest.options import BuildOptions
from graphkit.leaning.options import KnownOptions, ValidationOptions
from graphkit.measures.options import ReportOptions
from graphkit.scoring import score_posts
from graphkit.scoring.options import ScoreOptions
from graphkit.snowball.options import CrawlOptions


def of_command(command):
    kinds = [ComputeOptions, *(kind.options for kind in stages_of(command))]
    if any(kind.methods for kind in stages_of(command)):
        kinds.append(MethodOptions)
    return kinds


MAKERS = {getattr(Study, command): of_command(command) for command in [*commands(), "run"]}
OPTIONS = MAKERS | {
    Study.leaning: [*of_command("leaning"), KnownOptions, ValidationOptions],
    Study.axes: [*of_command("axes"), NamingOptions],
    Study.__init__: [ComputeOptions],
    Study.communities: [ProfileOptions],
    Study.compare: [CompareOptions],
    Study.agreement: [AgreementOptions],
    Study.plot: [PlotOptions],
    Study.report: [ReportOptions],
    Study.explore: [ExploreOptions],
    Study.export: [ExportOptions],
    Study.place: [BuildOptions, PlaceOptions],
    Study.cofollow_rivals: [CofollowOptions],
    Study.cofollow_pairs: [CofollowOptions],
    Study.cofollow_map: [CofollowOptions],
    Study.cofollow_similar: [SimilarOptions],
    graphkit.audit_feed: [AuditOptions],
    graphkit.crawl: [CrawlOptions],
    graphkit.demo: [ComputeOptions],
    score_posts: [ScoreOptions],
}


@pytest.mark.parametrize("function", OPTIONS, ids=lambda function: function.__name__)
def test_a_signature_has_exactly_its_options(function):
    parameters = inspect.signature(function).parameters
    entries = [(kind, entry) for kind in OPTIONS[function] for entry in kind.offered()]
    for kind, entry in entries:
        parameter = parameters[entry.name]
        remembered = function in MAKERS and not issubclass(kind, AccountReadingOptions)
        assert parameter.default == (None if remembered else entry.default)
        if not entry.metadata.keys() & {"table", "parse"}:
            assert entry.metadata["kind"].__name__ in str(parameter.annotation)
    keywords = {name for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY}
    assert keywords - {"defaults", "graph"} <= {entry.name for _, entry in entries}


def test_every_public_parameter_is_typed_and_described():
    own_use = ("graph_for", "label_table")
    methods = inspect.getmembers(Study, inspect.isfunction)
    public = [each for name, each in methods if name[0] != "_" and name not in own_use]
    for function in {*public, *OPTIONS}:
        for name, parameter in inspect.signature(function).parameters.items():
            if name != "self":
                assert parameter.kind is not parameter.VAR_KEYWORD
                assert parameter.annotation is not parameter.empty
                assert re.search(rf"`{name}`|^ +{name}: ", function.__doc__, re.M), (function, name)
    assert "walks: walks from each account" in Study.embed.__doc__


def test_the_package_shows_its_names():
    assert set(dir(graphkit)) == {*graphkit.__all__, "__version__"}
    assert (files("graphkit") / "py.typed").is_file()


def test_python_names_the_parameter_and_the_command_line_the_flag(finished, tmp_path, capsys):
    with pytest.raises(GraphkitError, match=r"^`min_degree` must be at least 0"):
        finished.prune(min_degree=-1)
    with pytest.raises(GraphkitError, match=r"with `min_degree=99` `min_weight=0`\. Run"):
        finished.prune(min_degree=99)
    with pytest.raises(GraphkitError, match=r"^`cap` must be"):
        graphkit.crawl(tmp_path / "crawl", [1], finished, cap=0)
    with pytest.raises(GraphkitError, match=r"matches .*/my --dim 3\.$"):
        finished.build(tmp_path / "my --dim 3")
    main(["prune", str(finished.path), "--min-degree", "-1"])
    assert "graphkit: --min-degree must be at least 0" in capsys.readouterr().err


def test_python_and_the_command_line_each_say_once_that_pruning_drops_most(study, capsys):
    rows = [(0, 1, 2), (1, 2, 2), (2, 0, 2), *((3 + leaf, 0, 1) for leaf in range(6))]
    study.build(pd.DataFrame(rows, columns=["source", "target", "count"]), "retweets")
    for action, advice in (
        (lambda: main(["prune", str(study.path)]), "--min-weight 1 keeps"),
        (study.prune, "`min_weight=1` keeps"),
        (lambda: study.run(method="leiden", resolutions=1), "`min_weight=1` keeps"),
    ):
        action()
        said = "".join(capsys.readouterr())
        assert (said.count("drops most of the graph: 67%"), advice in said) == (1, True)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            "Add --ids handles if so, or --ids exact.",
            'Add `ids="handles"` if so, or `ids="exact"`.',
        ),
        ("It began with --source my.api:Source.", 'It began with `source="my.api:Source"`.'),
        ("--from must come before --to.", "`from_` must come before `to`."),
        (
            "It's more (--memory), or --anchor for each",
            "It's more (`memory`), or `anchors` for each",
        ),
        ("such as --encoding utf-16.", 'such as `encoding="utf-16"`.'),
        ("as in --leaning-range=-1,-0.5.", "as in `leaning_range=[-1,-0.5]`."),
        ("Add --graph follows to use it", 'Add `graph="follows"` to use it'),
        ("The account 'a --dim' or \"b's --dim\"", None),
        ("Run `graphkit cluster s --sizes 5`.", None),
        ("There is no a--dim, /b/--dim, --dim.csv or --unheard-of", None),
    ],
)
def test_only_flags_are_respelled(written, shown):
    assert with_parameters(written) == (shown or written)


def test_no_message_of_the_library_keeps_a_flag():
    package, checked = Path(graphkit.__file__).parent, 0
    for path in (path for path in package.rglob("*.py") if path.parent.name != "cli"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Raise) and node.exc:
                texts = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
                message = " ".join(text for text in texts if isinstance(text, str) and " " in text)
                assert not re.search(r"--[a-z]", re.sub("`.*?`", "", with_parameters(message)))
                checked += "--" in message
    assert checked > 40
