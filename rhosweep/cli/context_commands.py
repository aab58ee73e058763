"""`rhosweep context` and `rhosweep context-experiments`."""

import json
from typing import Annotated, Any

from typer import Argument, Option, Typer

from rhosweep.cli.file_options import FILE_OPTIONS
from rhosweep.cli.options import Options, examples, with_options
from rhosweep.paths import user_path

_READING: Options = {
    "text": (str, "COLUMN", "The column of texts, if several could be."),
    "target": (str, "COLUMN", "The column of labels, if several could be."),
    "classes": (str, "PAIRS", "Labels to rename, so that files agree: 0=negative,1=positive."),
    "language": (str, "NAME", "Whose stemmer and stop words to use. English unless given."),
    **{name: FILE_OPTIONS[name] for name in ("encoding", "separator", "header", "sheet")},
}
_COMPARING: Options = {
    "classifier": (str, "NAME", "naive-bayes (default), random-forest, linear-svm or module:name."),
    "estimator": (str, "NAME", "Regress on confidence (default), similarity, both, or mean."),
    "tolerance": (float, "POINTS", "Warn of an estimated fall of more than this. 5 unless given."),
    "window": (int, "N", "Follow each NEW, or else TRAIN itself, N texts at a time."),
    "order_by": (str, "COLUMN", "Numbers or dates to sort a followed file by."),
    "date_format": FILE_OPTIONS["date_format"],
    "levels": (int, "N", "Levels of the trees that similarity compares, up to 5. 1 unless given."),
    "depth": (int, "N", "Levels to show and to search. 5, or fewer if slow, unless given."),
}

Json = Annotated[bool, Option("--json", help="Print JSON.")]


def add_to(app: Typer) -> None:
    epilog = examples(
        "context reviews.csv march.csv april.csv",
        "context reviews.csv april.csv --calibrate books.csv --calibrate films.csv --out page",
        "context tweets.csv --window 500 --order-by created_at",
    )
    app.command(epilog=epilog)(with_options(context, _COMPARING | _READING))
    epilog = examples("context-experiments electronics.csv kitchen.csv dvd.csv books.csv")
    app.command(epilog=epilog)(with_options(context_experiments, _READING))


def context(
    train: Annotated[str, Argument(metavar="TRAIN", help="The texts that a model learnt from.")],
    new: Annotated[
        list[str] | None, Argument(metavar="NEW...", help="Texts to compare; they need no labels.")
    ] = None,
    calibrate: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Other labelled texts, to estimate accuracy by. Repeatable."),
    ] = None,
    influential: Annotated[
        bool, Option("--influential", help="List the nodes that mark each class.")
    ] = False,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Write a page here; or name a file, page.html.")
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Say how far new texts are from a model's training texts, and whether it is degrading."""
    from rhosweep.analysis.context import findings, terminal
    from rhosweep.analysis.terminal import show_notes

    options |= {"calibrate": calibrate or [], "influential": influential, "out": out}
    found = findings.context(train, *new or [], **options)
    if as_json:
        print(json.dumps([one.to_json() for one in found]))
    else:
        terminal.show_findings(found)
    show_notes(found.monitor.notes)
    if out is not None:
        from rhosweep.analysis.context.page import page_path

        show_notes([f"The page is {page_path(user_path(out))}"])


def context_experiments(
    home: Annotated[str, Argument(metavar="HOME", help="Labelled texts; half are trained on.")],
    others: Annotated[
        list[str], Argument(metavar="OTHER...", help="Labelled texts of other domains.")
    ],
    repeats: Annotated[int, Option(metavar="N", help="Random splits.")] = 10,
    seed: Annotated[int, Option(metavar="N", help="Decides the splits.")] = 1,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Test how well similarity and the baselines estimate accuracy across domains."""
    from rhosweep.analysis.context import experiments
    from rhosweep.analysis.tables.text import show_table
    from rhosweep.analysis.terminal import show_notes

    found = experiments.context_experiments(home, *others, repeats=repeats, seed=seed, **options)
    if as_json:
        print(json.dumps(found.to_json()))
    for table in [] if as_json else found.tables():
        show_table(table)
        print()
    show_notes(found.notes)
