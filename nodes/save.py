"""save: one draft, in one transaction. Saving the same report again finds the same draft."""

from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from ..storage import drafts
from ..storage.evidence import digest_of
from ..storage.pages import Packed
from .context import Context
from .state import State
from .world import World


def save(state: State, runtime: Runtime[Context]) -> Command[Literal["approve", "__end__"]]:
    context, digest = runtime.context, state.get("report", "")
    packed = context.evidence.get(digest, Packed)

    def write(world: World) -> drafts.Saved:
        series = digest_of((packed.summary.scope, world.order.origin.kind == "demo"))
        return drafts.save(world.writer, series, digest, packed, state.get("language", "en"))

    saved = context.act(f"save {digest}", drafts.Saved, write, instead=drafts.Saved("", 0))
    update: State = {"report_id": saved.id, "revision": saved.revision, "outcome": "saved"}
    if state.get("remind"):
        return Command(
            goto="approve", update=update | {"why": "the draft is saved, and reminders were asked for"}
        )
    return Command(goto="__end__", update=update | {"why": "the draft is saved"})
