"""The CLI, killed or paused at one point: `crashing.py SIGNAL POINT ARGUMENTS...`."""

import os
import signal
import sys

from duegraph.cli import main
from duegraph.graph import wiring
from duegraph.storage import drafts

name, point = sys.argv.pop(1), sys.argv.pop(1)


def then_stop(function):
    def stopping(*arguments):
        result = function(*arguments)
        os.kill(os.getpid(), signal.Signals[name])
        return result

    return stopping


if point == "draft":  # between the draft's commit and its checkpoint
    drafts.save = then_stop(drafts.save)
else:
    node, branches = wiring.NODES[point]
    wiring.NODES[point] = then_stop(node), branches
main()
