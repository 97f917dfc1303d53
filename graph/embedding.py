"""duegraph inside your own LangGraph graph or agent."""

from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, tool
from langgraph.types import interrupt

from ..errors import InputError
from ..storage.evidence import digest_of
from .client import Client
from .result import Result

ROWS = 20  # of each long list, so that neither your checkpoints nor your model's context grow with the books


def review_node(
    client: Client, *, reads: str = "request", writes: str = "review", **asked: Any
) -> Callable[..., dict[str, Any]]:
    """A node that reviews `state[reads]` and puts the result shape in `state[writes]`.

    If your graph has a thread, a retried node finds the same run, and a question interrupts your graph:
    resume it with `Command(resume=answer)`. `asked` is as for `Client.order`.
    """

    def review(state: Any, config: RunnableConfig) -> dict[str, Any]:
        request = state.get(reads) if isinstance(state, Mapping) else getattr(state, reads, None)  # pyright: ignore[reportUnknownVariableType]
        place = config.get("configurable", {})
        thread = place.get("thread_id")
        key = None if thread is None else "node:" + digest_of((str(thread), place.get("checkpoint_ns")))
        result = client.run(request, key=key, **asked)  # pyright: ignore[reportUnknownArgumentType]
        if thread is not None and result.run_id:
            # The node starts again after each answer, and LangGraph hands the earlier answers back first.
            for step in client.history(result.run_id):
                if step["node"] == "ask" and step["outcome"] == "done":
                    interrupt(None)
            while result.status == "needs_input":
                result = client.resume(result.run_id or "", str(interrupt(result.question)))
        return {writes: result.to_dict(limit=ROWS)}

    return review


def review_tool(client: Client, **asked: Any) -> BaseTool:
    """A tool for an agent. The company comes from `client`, and the agent cannot approve anything."""

    @tool
    def review_overdue_invoices(request: str = "", run_id: str = "", answer: str = "") -> dict[str, Any]:
        """Review overdue invoices and save the review as a draft. Totals are computed exactly: quote them.

        Pass the user's own words, in Japanese or English, as `request`. If the status is `needs_input`,
        put the question to the user, then call again with `run_id` and their `answer`.
        """
        try:
            if run_id and client.result(run_id).status == "needs_approval":
                raise InputError("Only a person can approve, on the page or with `duegraph approve`.")
            result = client.resume(run_id, answer or None) if run_id else client.run(request, **asked)
        except InputError as error:
            result = Result(run_id or None, "refused", error=str(error))
        return dict(result.to_dict(limit=ROWS))

    return review_overdue_invoices
