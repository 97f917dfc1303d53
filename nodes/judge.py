"""judge: a model reads the cases that rules could not settle, and picks the branch."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from .ask import asking
from .context import Context
from .state import State
from .understand import language_for
from .world import Situation
lazy from ..language.judge_words import about_case
lazy from .sitting import Sitting


def judge(state: State, runtime: Runtime[Context]) -> Command[Literal["judge", "ask", "compute"]]:
    context = runtime.context
    situation = context.evidence.get(state.get("situation", ""), Situation)
    sitting = Sitting(context, state, situation)
    if sitting.read_more():
        return Command(goto="judge", update={"judging": sitting.saved(), "why": sitting.why("read more")})
    if matter := sitting.open_matter():
        payable, language = matter.payable(situation.policy), language_for(state, situation)
        update = asking(matter.subject, about_case(matter.docket.customer, matter.doubts, payable, language))
        update |= {"judging": sitting.saved(), "why": sitting.why("only a person can tell")}
        return Command(goto="ask", update=update)
    update: State = {"verdicts": context.evidence.put(sitting.verdicts()), "why": sitting.why("concluded")}
    return Command(goto="compute", update=update | ({"judging": None} if state.get("judging") else {}))
