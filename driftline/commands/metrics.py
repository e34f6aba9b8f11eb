"""`driftline metrics`: the figures, each with its interval and its unknowns."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from driftline.config import load_config
from driftline.options import AppName, AsJson, ConfigFile, DataFolder, Limit, Since, Until, scope_query
from driftline.output import print_json

_ALL_SLICES = 1_000_000


class By(StrEnum):
    APP = "app"
    MODEL = "model"
    CATEGORY = "category"


def metrics(
    since: Since = None,
    until: Until = None,
    app: AppName = "",
    model: Annotated[str, typer.Option(help="Only this model.", show_default=False)] = "",
    category: Annotated[str, typer.Option(help="Only this category.", show_default=False)] = "",
    by: Annotated[By | None, typer.Option(help="Show each app, model or category apart.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="Only this figure; may be repeated.")] = None,
    width: Annotated[
        float, typer.Option(min=0.001, max=1, help="Say how many labels an interval this wide would take.")
    ] = 0.1,
    limit: Limit = None,
    as_json: AsJson = False,
    data: DataFolder = None,
    file: ConfigFile = None,
) -> None:
    """Show human effort, success, retries and cost, each with its 95% interval and its unknowns."""
    from driftline.figure_table import print_calibration, print_figures, print_notes
    from driftline_evaluator.api.connect import connect
    from driftline_evaluator.metrics.figures import chosen_figures

    config = load_config(file, data)
    scope = {**scope_query(since, until, app, config.zone), "model": model, "category": category}
    names = ",".join(chosen_figures(",".join(metric or [])))
    with connect(config) as api:
        if by:
            slices = api.get("metrics/breakdown", **scope, metrics=names, by=by.value, limit=_ALL_SLICES)[
                "slices"
            ]
            rows = [{by.value: each["name"], **figure} for each in slices for figure in each["figures"]][
                :limit
            ]
            apps = []
        else:
            overview = api.get("metrics", **scope, metrics=names)
            rows, apps = overview["figures"][:limit], overview["apps"]
        wants_advice = not (as_json or by) and any(_is_judged_success(row) for row in rows)
        calibration = api.get("metrics/calibration", **scope, width=width) if wants_advice else None

    if as_json:
        print_json(rows)
        return
    print_figures(rows, by.value if by else "")
    print_notes(rows, apps)
    if calibration:
        print_calibration(calibration)


def _is_judged_success(row: dict[str, Any]) -> bool:
    return bool(row["metric"] == "success_rate" and row["calibration"])


def register(app: typer.Typer) -> None:
    app.command()(metrics)
