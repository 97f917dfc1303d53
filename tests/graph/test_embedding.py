"""duegraph inside a user's own graph and agent."""

import asyncio
from typing import TypedDict

from duegraph import review_node, review_tool
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command
from offices import REQUEST, office


class Closing(TypedDict, total=False):
    request: str
    review: dict


def closing_graph(client, **options):
    return (
        StateGraph(Closing)
        .add_node("review", review_node(client))
        .add_edge(START, "review")
        .compile(**options)
    )


def test_the_node_runs_in_an_async_graph_with_no_checkpointer():
    with office() as client:
        state = asyncio.run(closing_graph(client).ainvoke({"request": REQUEST}))
        assert state["review"]["report"]["totals"][0]["overdue"] == "145000"


def test_questions_interrupt_the_users_graph_and_one_run_answers_them():
    with office() as client:
        graph, config = (
            closing_graph(client, checkpointer=InMemorySaver()),
            {"configurable": {"thread_id": "t"}},
        )
        state = graph.invoke({"request": "overdue invoices for zorbly"}, config)
        assert "zorbly" in state["__interrupt__"][0].value["text"]
        state = graph.invoke(Command(resume="山田商店"), config)
        assert state["__interrupt__"][0].value["options"][0]["id"] == "C2"
        state = graph.invoke(Command(resume="C3"), config)
        assert (state["review"]["report"]["totals"][0]["overdue"], len(client.runs())) == ("5000", 1)


def test_the_tool_serves_an_agents_call():
    with office() as client:
        tool = review_tool(client)
        agent = (
            StateGraph(MessagesState).add_node("tools", ToolNode([tool])).add_edge(START, "tools").compile()
        )
        call = AIMessage(
            "", tool_calls=[{"name": tool.name, "args": {"request": "山田商店の未入金"}, "id": "1"}]
        )
        assert "needs_input" in agent.invoke({"messages": [call]})["messages"][-1].content
        answered = tool.invoke({"run_id": client.runs()[0]["run_id"], "answer": "C2"})
        assert answered["report"]["totals"][0]["overdue"] == "30000"
        assert tool.invoke({"run_id": "run_0"})["status"] == "refused"
