"""Runs Kernel Tuner's strategies on recorded tables, in its simulation mode.

The terms are those of `bench searches`: a fifth as many measurements as there are points, each
one of the point's samples, and a choice that is scored by their first decile.
"""

import argparse
import contextlib
import io
import itertools
import json
import random
import statistics
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import kernel_tuner
import numpy

STRATEGIES = ("adaptive_tabu_greywolf basinhopping bayes_opt diff_evo dual_annealing "
              "firefly_algorithm genetic_algorithm greedy_ils greedy_mls hybrid_vndx minimize mls "
              "ordered_greedy_mls pso random_sample simulated_annealing").split()
BUDGET_DIVISOR = 5
NEAR = 0.03

Point = tuple[int, ...]


@dataclass
class Table:
    """Names are given to Kernel Tuner as their indices, since some strategies need numbers."""

    parameters: dict[str, list[int]]
    samples: dict[Point, list[float]]  # of the points that the kernel accepted


def true_cost(samples: list[float]) -> float:
    return sorted(samples)[len(samples) // 10]


def read_table(path: Path) -> Table:
    parameters: dict[str, list[int]] = {}
    rows: list[list[float]] = []
    for words in map(str.split, path.read_text().splitlines()):
        if words[0] == "parameter":
            parameters[words[1]] = [int(w) if w.isdigit() else i for i, w in enumerate(words[2:])]
        elif not words[0].startswith("#"):
            rows.append([float(w) for w in words])
    points = itertools.product(*parameters.values())
    return Table(parameters, {p: row for p, row in zip(points, rows, strict=True) if row[0] > 0})


def write_cache(table: Table, path: Path) -> None:
    overheads = dict.fromkeys(["compile_time", "verification_time", "benchmark_time",
                               "strategy_time", "framework_time"], 0)
    cache = {
        ",".join(map(str, point)):
        {**dict(zip(table.parameters, point)), **overheads, "time": random.choice(samples)}
        for point, samples in table.samples.items()
    }
    path.write_text(json.dumps({
        "device_name": "recorded", "kernel_name": "replay", "problem_size": 1,
        "tune_params_keys": list(table.parameters), "tune_params": table.parameters,
        "objective": "time", "cache": cache}))


def choose(table: Table, strategy: str, cache: Path) -> Point:
    """Points that a strategy visits again are free, and any past the budget do not count."""
    budget = len(table.samples) // BUDGET_DIVISOR

    def accepted(*point: int) -> bool:
        return point in table.samples

    complete = len(table.samples) == numpy.prod([len(v) for v in table.parameters.values()])
    with contextlib.redirect_stdout(io.StringIO()):
        results, _ = kernel_tuner.tune_kernel(
            "replay", "void replay() {}", 1, [], table.parameters, lang="C", quiet=True,
            restrictions=None if complete else accepted, cache=str(cache), simulation_mode=True,
            strategy=strategy, strategy_options={"max_fevals": budget})
    times = {tuple(r[name] for name in table.parameters): r["time"] for r in results if "time" in r}
    return min(itertools.islice(times, budget), key=times.__getitem__)


def score(table: Table, strategy: str, seeds: int, cache: Path) -> str:
    optimum = min(map(true_cost, table.samples.values()))
    excesses = []
    for seed in range(seeds):
        random.seed(seed)
        numpy.random.seed(seed)
        write_cache(table, cache)
        chosen = choose(table, strategy, cache)
        excesses.append(true_cost(table.samples[chosen]) / optimum - 1)
    return f"{statistics.mean(excesses):7.2%} ({sum(e <= NEAR for e in excesses):3})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--strategy", action="append", choices=STRATEGIES)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = [read_table(path) for path in arguments.tables]
    print(f"Mean excess over the optimum in {arguments.seeds} runs",
          f"(and the runs within {NEAR:.0%} of it)")
    print(f"{'strategy':20}", *(f"{path.stem:>13}" for path in arguments.tables))
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache.json")
        for strategy in arguments.strategy or STRATEGIES:
            cells = [score(table, strategy, arguments.seeds, cache) for table in tables]
            print(f"{strategy:20}", *cells, flush=True)


if __name__ == "__main__":
    main()
