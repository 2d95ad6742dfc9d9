"""The table's ratios, and what it says of missing results."""

from raybench import table, wall
from raybench.renderers.renderer import Job
from raybench.results import Attempt, CaseResult, Results, Rung

NAMES = ["cycles", "mitsuba", "raywright"]


def ran(*efficiencies):
    runs = [
        {"efficiency_ref": e, "render_s": 1 / e, "msamples_per_s": 2, "mean_deviation": 0.01}
        for e in efficiencies
    ]
    return Attempt("any", runs)


def case(name, *attempts):
    return CaseResult(name, dict(zip(NAMES, attempts, strict=True)))


def results(*cases):
    return Results(Job("cpu", 8, 8, 4), NAMES, list(cases), {"hero": "needs --assets"})


def test_ratio_is_to_the_best_setting_of_the_better_peer():
    text = table.markdown(
        results(
            case("a", [ran(5), ran(20)], [ran(10)], [ran(40)]),
            case("b", [ran(1)], [ran(250)], [ran(9000, 10, 2000)]),
        )
    )
    assert "| `a` | 20.0 (2.00) | 10.0 (2.00) | 40.0 (2.00) | 2.00 × Cycles | +1.00% |" in text
    assert "| 2,000 (2.00) | 8.00 × Mitsuba |" in text
    assert "| geometric mean, 2 of 2 cases |  |  |  | 4.00 |" in text


def test_nothing_is_dropped_in_silence():
    absent, broken = Attempt("x", [], "not installed", False), Attempt("y", [], "crashed")
    found = results(case("a", [absent], [broken, ran(3)], [broken]))
    text = table.markdown(found)
    assert "| `a` | not installed | 3.00 (2.00) | failed | n/a |" in text
    assert "Mitsuba (y) failed: crashed" in text
    assert "`hero` was skipped" in text
    assert "0 of 1 cases" in text
    assert not found.complete()


def test_whole_runs_are_compared_by_error_times_seconds():
    own = case("a", [ran(1)], [ran(1)], [ran(1)])
    costs = {"cycles": ([0.001, 0.003], 3), "mitsuba": ([0.008], 1), "raywright": ([0.004], 0.5)}
    own.rungs = {name: [Rung(16, "any", *cost)] for name, cost in costs.items()}
    row = "| `a` | 16 | 2.00 (3.00) | 8.00 (1.00) | 4.00 (0.500) | 3.00 × Cycles |"
    assert row in table.markdown(results(own))


def test_a_setting_that_compiles_is_kept_for_long_runs():
    run = {"spp": 64, "rel_mse": 1, "load_s": 0.1}
    plain = Attempt("plain", [run | {"render_s": 3, "first_render_s": 3}])
    compiled = Attempt("compiled", [run | {"render_s": 1, "first_render_s": 2}])
    assert [wall.best_setting([plain, compiled], n) for n in (16, 64)] == ["plain", "compiled"]
