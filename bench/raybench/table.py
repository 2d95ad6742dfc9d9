"""The results as a Markdown table with its notes."""

from __future__ import annotations

from collections.abc import Iterator

from .renderers.edits import EDITS
from .results import CaseResult, Results

NOTHING = "n/a"
Rows = Iterator[list[str]]


def _number(value: float | None) -> str:
    """Three significant digits, or all whole ones."""
    if value is None:
        return NOTHING
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _absence(case: CaseResult, renderer: str) -> str:
    return "failed" if case.failed(renderer) else str(case.attempts[renderer][0].error)


def _efficiency(case: CaseResult, renderer: str) -> str:
    if (run := case.best(renderer)) is None:
        return _absence(case, renderer)
    return f"{_number(run.get('efficiency_ref'))} ({_number(run['msamples_per_s'])})"


def _deviation(case: CaseResult, renderer: str) -> str:
    deviation = (case.best(renderer) or {}).get("mean_deviation")
    return NOTHING if deviation is None else f"{deviation:+.2%}"


def _ratio(ratio: tuple[float, str] | None) -> str:
    return f"{_number(ratio[0])} × {ratio[1].capitalize()}" if ratio else NOTHING


def _efficiency_rows(results: Results) -> Rows:
    names = results.renderers
    titles = [name.capitalize() for name in names]
    yield ["case", *titles, "ratio", *(f"mean: {title}" for title in titles)]
    for case in results.cases:
        yield [
            f"`{case.name}`",
            *(_efficiency(case, name) for name in names),
            _ratio(case.ratio()),
            *(_deviation(case, name) for name in names),
        ]
    blank = [""] * len(names)
    label = f"geometric mean, {len(results.ratios())} of {len(results.cases)} cases"
    yield [label, *blank, _number(results.geometric_mean()), *blank]


def _wall_rows(results: Results) -> Rows:
    yield ["case", "spp", *(name.capitalize() for name in results.renderers), "ratio"]
    for case in results.cases:
        cells = {
            (rung.spp, name): f"{_number(1000 * rung.error())} ({_number(rung.wall_s)})"
            for name, rungs in case.rungs.items()
            for rung in rungs
        }
        for spp in sorted({spp for spp, _ in cells}):
            own = (cells.get((spp, name), NOTHING) for name in results.renderers)
            yield [f"`{case.name}`", str(spp), *own, _ratio(case.wall_ratio(spp))]


def _table(lines: Rows) -> list[str]:
    header, *rows = lines
    return [*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), ""]


def _edit_rows(results: Results) -> Rows:
    yield ["case", "renderer", *(edit.replace("_", " ") for edit in EDITS)]
    for case in results.cases:
        for name in results.renderers:
            run = case.best(name)
            cells = [_number(1000 * run[f"{e}_s"]) if run else _absence(case, name) for e in EDITS]
            yield [f"`{case.name}`", name.capitalize(), *cells]


def _notes(results: Results) -> Iterator[str]:
    for case in results.cases:
        if case.reference_error:
            yield f"`{case.name}` has no reference: {case.reference_error}"
        if case.reference and (spp := case.reference["own_spp"]):
            yield f"`{case.name}`: the reference is Raywright's own picture at {spp} spp"
        for name, error in case.rung_errors.items():
            yield f"`{case.name}`, {name.capitalize()} failed in a whole run: {error}"
        for name, attempts in case.attempts.items():
            subject = f"`{case.name}`, {name.capitalize()}"
            for attempt in attempts:
                if attempt.error and attempt.available:
                    yield f"{subject} ({attempt.setting}) failed: {attempt.error}"
            if unseen := (case.best(name) or {}).get("edits_not_seen"):
                yield f"{subject}: the picture did not change after {', '.join(unseen)}"
    for name, reason in results.skipped.items():
        yield f"`{name}` was skipped: {reason}"


def markdown(results: Results) -> str:
    job = results.job
    if job.edit:
        legend = "Milliseconds from an edit to a finished picture."
        table = _table(_edit_rows(results))
    else:
        legend = (
            "Cells are `efficiency_ref` (Msamples/s); higher is better.\n"
            "`ratio` is Raywright's over the better peer's; `mean` is the deviation from the"
            " reference's."
        )
        table = _table(_efficiency_rows(results))
    if any(case.rungs for case in results.cases):
        table += [
            "Cells are the untrimmed error against the renderer's own converged picture, in"
            " thousandths (seconds from process start).\n`ratio` is the better peer's product of"
            " the two over Raywright's.",
            "",
            *_table(_wall_rows(results)),
        ]
    notes = [f"- {note}" for note in _notes(results)]
    heading = f"{job.device.upper()}, {job.size}, {job.spp} spp. {legend}"
    return "\n".join([heading, "", *table, *notes]).rstrip()
