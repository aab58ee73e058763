"""`rhosweep.context`: all that the command does, in one call."""

from collections.abc import Sequence
from typing import Any

from rhosweep.analysis.context.comparison import Comparison
from rhosweep.analysis.context.loading import Source, sources_of
from rhosweep.analysis.context.monitor import NOTHING_NEW, TextMonitor
from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.errors import InputError
from rhosweep.paths import PathLike, user_path


class Findings(list[Comparison]):
    """A comparison for each new collection or window, and the `monitor` that made them."""

    monitor: TextMonitor


def context(
    train: Source,
    *new: Source,
    calibrate: Sequence[Source] | Source = (),
    out: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Compare each of `new` with `train`, as `rhosweep context` does."""
    settings = ContextSettings.given(options)
    labelled = sources_of(calibrate)
    _refuse_idle_options(settings, bool(new), bool(labelled))
    if out is not None:
        from rhosweep.analysis.context.page import check_destination

        check_destination(user_path(out))

    found = Findings()
    found.monitor = monitor = TextMonitor(train, opening=not new, **options)
    if settings.influential and monitor.train.labels is None:
        cause = "influential nodes need labels; name their column with --target"
        raise InputError(f"{monitor.train.name}: {cause}")
    if labelled:
        monitor.calibrate(*labelled)
    if not new:
        found += monitor.follow()
    for place, source in enumerate(new, 1):
        name = f"new texts {place}"
        found += monitor.follow(source, name) if settings.window else [monitor.check(source, name)]
    if out is not None:
        from rhosweep.analysis.context.page import write_page

        write_page(found, user_path(out))
    return found


def _refuse_idle_options(settings: ContextSettings, has_new: bool, calibrated: bool) -> None:
    if not has_new and not settings.window:
        raise InputError(NOTHING_NEW)
    if settings.order_by is not None and not settings.window:
        raise InputError("order matters only to windows: give --window, or leave out --order-by")
    for option in sorted({"classifier", "estimator", "tolerance"} & settings.model_fields_set):
        if not calibrated:
            raise InputError(f"--{option} needs labelled files to learn from: give --calibrate")
