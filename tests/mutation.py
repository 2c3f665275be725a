"""Mutation testing: `python -m tests.mutation RESULTS.json`. See docs/mutation.md.

Each mutant lives in the memory of a forked process, so no source file is ever changed.
"""

import __future__

import argparse
import ast
import copy
import gc
import json
import os
import resource
import signal
import sys
import time
import traceback
from collections import Counter, defaultdict
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

import coverage
import pytest
from hypothesis import Phase, given, settings, strategies

ROOT = Path(__file__).resolve().parent.parent
DECIDING = ("decide", "splits", "criteria", "cuts", "groupings", "limits", "sample")
SOURCES = [
    *sorted(ROOT.glob("dtref/exact/[a-z]*.py")),
    *sorted(ROOT.glob("dtref/measures/[a-z]*.py")),
    *(ROOT / f"dtref/trees/{name}.py" for name in DECIDING),
]
TESTS = {
    "exact": ["dtref/exact", "tests/test_rational.py", "tests/test_exact.py"],
    "measures": ["dtref/measures", "tests/test_measures.py", "tests/test_frames.py"],
    "trees": [
        "dtref/trees",
        "tests/test_growth.py",
        "tests/test_brute_force.py",
        "tests/test_awkward_tables.py",
        "tests/test_predict.py",
        "tests/test_tree_laws.py",
        "tests/test_screen.py",
        "tests/test_audit.py",
    ],
}
OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.FloorDiv,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitOr: ast.BitAnd,
    ast.BitAnd: ast.BitOr,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
SURVIVED, UNFINISHED, TIMEOUT = "survived", "survived its budget", "timeout"


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def variants(node):
    """The small wrong versions of one node."""
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield changed(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                yield changed(node, ops=[*ops[:at], OPERATORS[type(op)](), *ops[at + 1 :]])
        case ast.UnaryOp(operand=inner) | ast.Call(func=ast.Name(id="abs"), args=[inner]):
            yield inner
        case ast.Call(func=ast.Name(id=name)) if name in OPPOSITES:
            yield changed(node, func=ast.Name(OPPOSITES[name], ast.Load()))
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(value=str(value)):
            yield ast.Constant(f"X{value}")
        case ast.If(test=test) | ast.IfExp(test=test) if not isinstance(test, ast.Compare):
            yield changed(node, test=ast.UnaryOp(ast.Not(), test))
        case ast.Raise() | ast.Expr():
            yield ast.Pass()


def is_inert(node):
    """Docstrings, types, and the assertion `zip(strict=True)`."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return True
        case ast.AnnAssign(annotation=ast.Name(id="TypeAlias")):
            return True
        case ast.Assign(value=ast.Call(func=ast.Name(id="TypeVar"))):
            return True
        case ast.keyword(arg="strict", value=ast.Constant()):
            return True
    return False


def sites(parent, above=()):
    """Each node that may be mutated, after the nodes that hold it."""
    for field, value in ast.iter_fields(parent):
        if field not in ("annotation", "returns", "decorator_list"):
            for node in value if isinstance(value, list) else [value]:
                if isinstance(node, ast.AST) and not is_inert(node):
                    yield (*above, parent, node)
                    if not isinstance(node, ast.Raise):
                        yield from sites(node, (*above, parent))


class Mutant(NamedTuple):
    name: str
    source: Path
    nodes: tuple
    variant: ast.AST

    @property
    def function(self):
        return next((node for node in self.nodes if isinstance(node, ast.FunctionDef)), None)

    @property
    def lines(self):
        statement = next(node for node in self.nodes[::-1] if isinstance(node, ast.stmt))
        return set(range(statement.lineno, statement.end_lineno + 1))

    def mutated(self, holder):
        *_, parent, old = self.nodes
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                setattr(parent, field, [self.variant if node is old else node for node in value])
            elif value is old:
                setattr(parent, field, self.variant)
        return ast.fix_missing_locations(holder)


def mutants(source):
    seen = Counter()
    for nodes in sites(ast.parse(source.read_text())):
        scope = ".".join(n.name for n in nodes if isinstance(n, ast.ClassDef | ast.FunctionDef))
        for variant in variants(nodes[-1]):
            old, new = (ast.unparse(node).splitlines()[0] for node in (nodes[-1], variant))
            name = f"{source.parent.name}/{source.name} {scope}: {old} → {new}"
            seen[name] += 1
            yield Mutant(f"{name} #{seen[name]}", source, nodes, variant)


def forked(job, *arguments):
    """What the job returns in a process of its own; `TIMEOUT` if it runs away."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (1 << 34, 1 << 34))
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            with open(writing, "w") as pipe:
                json.dump(job(*arguments), pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        answer = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGPROF:
        return TIMEOUT
    return json.loads(answer)


def passes(test):
    setup = pytest.CallInfo.from_call(lambda: test.ihook.pytest_runtest_setup(item=test), "setup")
    try:
        if not test.ihook.pytest_runtest_makereport(item=test, call=setup).passed:
            return False
        test.ihook.pytest_runtest_call(item=test)
    except (Exception, pytest.fail.Exception):
        return False
    finally:
        test.ihook.pytest_runtest_teardown(item=test, nextitem=None)
    return True


def survey(tests):
    """For each test, its seconds and the lines that it reaches in the unmutated code."""
    caches = [each for each in gc.get_objects() if type(each).__name__ == "_lru_cache_wrapper"]
    caches = [each for each in caches if str(each.__module__).startswith("dtref.exact")]
    tracer = coverage.Coverage(data_file=None, include=list(map(str, SOURCES)))
    found = {}
    with tracer.collect():
        for test in tests:
            for cache in caches:
                cache.cache_clear()
            tracer.switch_context(test.nodeid)
            start = time.process_time()
            found[test.nodeid] = [passes(test), time.process_time() - start, defaultdict(list)]
    for source in SOURCES:
        for line, names in tracer.get_data().contexts_by_lineno(str(source)).items():
            for name in filter(None, names):
                found[name][2][source.name].append(line)
    return found


def first_failure(tests, known, budget):
    start = time.process_time()
    for test in tests:
        if time.process_time() - start > budget:
            return UNFINISHED
        signal.setitimer(signal.ITIMER_PROF, 1.5 + 4 * known[test.nodeid][1])
        if not passes(test):
            return test.nodeid
    return SURVIVED


def try_in_place(mutant, live, tests, known, budget):
    """Swap the body and defaults of the live function, and run the tests."""
    definition = changed(mutant.mutated(mutant.function), decorator_list=[])
    flags, made = __future__.annotations.compiler_flag, {}
    code = compile(ast.Module([definition], []), str(mutant.source), "exec", flags)
    exec(code, live.__globals__, made)
    for part in ("__code__", "__defaults__", "__kwdefaults__"):
        setattr(live, part, getattr(made[definition.name], part))
    return first_failure(tests, known, budget)


def try_on_import(mutant, known, budget):
    """A mutant outside any function needs everything to be imported again."""
    code = compile(mutant.mutated(mutant.nodes[0]), str(mutant.source), "exec")
    usual, outcome = SourceFileLoader.get_code, ["import"]
    SourceFileLoader.get_code = lambda loader, name: (
        code if loader.path == str(mutant.source) else usual(loader, name)
    )
    for name in [name for name in sys.modules if name.startswith(("dtref", "tests."))]:
        del sys.modules[name]

    def run(tests):
        tests.sort(key=lambda test: known[test.nodeid][1])
        outcome[0] = first_failure(tests, known, budget)

    signal.setitimer(signal.ITIMER_PROF, 30)
    with_tests(TESTS[mutant.source.parent.name], run)
    return outcome[0]


def with_tests(paths, use):
    """Collect the tests, with no shrinking, and hand them over unless an import fails."""

    class Plugin:
        def pytest_sessionstart(self):
            settings.register_profile(
                "mutation", settings(), phases=[Phase.explicit, Phase.generate]
            )
            settings.load_profile("mutation")

        def pytest_runtestloop(self, session):
            if not session.testsfailed:
                use(session.items)
            return True

    options = ["-qs", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", "-p", "no:logging"]
    return pytest.main([*options, *paths], [Plugin()])


def campaign(tests, path, budget, only):
    state = json.loads(path.read_text()) if path.exists() else {"tests": {}, "mutants": {}}
    known, outcomes = state["tests"], state["mutants"]
    given(strategies.integers(), strategies.text())(lambda number, text: None)()  # Warm up.
    known |= forked(survey, [test for test in tests if test.nodeid not in known])
    if failing := [test.nodeid for test in tests if not known[test.nodeid][0]]:
        sys.exit(f"these fail with no mutation: {failing}")
    live = {
        (each.__code__.co_filename, each.__code__.co_firstlineno, each.__name__): each
        for each in gc.get_objects()
        if type(each) is FunctionType
    }
    every = [mutant for source in SOURCES for mutant in mutants(source)]
    lethal = Counter((name.split(":")[0], outcome) for name, outcome in outcomes.items())
    gc.freeze()

    def outcome_of(mutant, scope):
        if (function := mutant.function) is None:
            return forked(try_on_import, mutant, known, budget)
        own, lines = tuple(TESTS[mutant.source.parent.name]), mutant.lines

        def cost(test):
            seconds = (known[test.nodeid][1] + 0.003) * (1 if test.nodeid.startswith(own) else 30)
            return seconds / (1 + 30 * lethal[scope, test.nodeid])

        reach = [t for t in tests if lines & {*known[t.nodeid][2].get(mutant.source.name, ())}]
        first = min(node.lineno for node in (function, *function.decorator_list))
        target = live[str(mutant.source), first, function.name]
        return forked(try_in_place, mutant, target, sorted(reach, key=cost), known, budget)

    def is_alive(mutant):
        return outcomes.get(mutant.name, SURVIVED) in (SURVIVED, UNFINISHED)

    try:
        for mutant in [each for each in every if is_alive(each) and only in each.name]:
            scope = mutant.name.split(":")[0]
            outcomes[mutant.name] = outcome = outcome_of(mutant, scope)
            lethal[scope, outcome] += 1
            if is_alive(mutant):
                print(f"{outcome}, line {mutant.nodes[-1].lineno}: {mutant.name}", flush=True)
    finally:
        path.write_text(json.dumps(state))
    for package in TESTS:
        alive = [is_alive(each) for each in every if each.source.parent.name == package]
        print(f"{package}: {alive.count(False)} of {len(alive)} killed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="mutants that it has as killed are not rerun")
    parser.add_argument("--budget", type=float, default=10, help="seconds of tests for a mutant")
    parser.add_argument("--only", default="", help="text that a mutant's name must contain")
    options = parser.parse_args()
    paths = [path for paths in TESTS.values() for path in paths]
    return with_tests(
        paths, lambda tests: campaign(tests, options.results, options.budget, options.only)
    )


if __name__ == "__main__":
    sys.exit(main())
