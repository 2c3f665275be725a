"""Checking the planted learner in this process."""

from dtref.oracle.check.callables import Functions
from dtref.oracle.check.plan import Plan
from dtref.oracle.check.program import Hello
from dtref.oracle.check.run import run
from tests import planted


def program(preset, switches, ops=("fit",), accepts=planted.ACCEPTS):
    answerers = dict.fromkeys(ops, lambda request: planted.answer(request, preset, set(switches)))
    return Functions(Hello("planted", tuple(ops), frozenset(accepts)), answerers)


def check_mistake(name, turn=0, **plan):
    """The result, and the words that its diagnosis should have. The presets take turns."""
    if name in planted.MEASURE_MISTAKES:
        op, words = planted.MEASURE_MISTAKES[name]
        return run(program("cart", [name], [op]), Plan(**plan)), words
    presets, words = planted.TREE_MISTAKES[name]
    preset = presets[turn % len(presets)]
    return run(program(preset, [name]), Plan(rules=preset, **plan)), words


def check_right(turn, **plan):
    """Twenty turns cover every pair of a preset and a style."""
    preset, style = planted.PRESETS[turn % 5], planted.STYLES[turn % 4]
    return run(program(preset, style, ["fit", *planted.MEASURES]), Plan(rules=preset, **plan))
