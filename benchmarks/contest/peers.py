"""The job on each framework. Each function builds an agent, and returns what runs it once."""

from collections.abc import Callable

from books import REQUEST
from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain.tools import tool
lazy from deepagents import create_deep_agent
lazy from pydantic_ai import Agent, ToolOutput
lazy from pydantic_ai.models.google import GoogleModel
lazy from pydantic_ai.providers.google import GoogleProvider

Tokens = tuple[int, int, int]  # of one call: in, of which cached, and out
Job = Callable[[], list[Tokens]]


def langchain_loop(model: str, base_url: str | None, prompt: str, tools: list) -> Job:
    return _on_langgraph(create_agent, model, base_url, prompt, tools)


def deep_agents(model: str, base_url: str | None, prompt: str, tools: list) -> Job:
    return _on_langgraph(create_deep_agent, model, base_url, prompt, tools)


def _on_langgraph(create, model: str, base_url: str | None, prompt: str, tools: list) -> Job:
    *reading, save = tools
    chat = init_chat_model(f"google_genai:{model}", base_url=base_url, vertexai=False)
    agent = create(chat, tools=[*map(tool, reading), tool(save, return_direct=True)], system_prompt=prompt)

    def run() -> list[Tokens]:
        messages = agent.invoke({"messages": [{"role": "user", "content": REQUEST}]})["messages"]
        used = [message.usage_metadata for message in messages if message.type == "ai"]
        return [
            (u["input_tokens"], u.get("input_token_details", {}).get("cache_read", 0), u["output_tokens"])
            for u in used
        ]

    return run


def pydantic_ai(model: str, base_url: str | None, prompt: str, tools: list) -> Job:
    *reading, save = tools
    agent = Agent(
        GoogleModel(model, provider=GoogleProvider(base_url=base_url)),
        instructions=prompt,
        tools=reading,
        output_type=ToolOutput(save, name=save.__name__),
    )

    def run() -> list[Tokens]:
        messages = agent.run_sync(REQUEST).all_messages()
        used = [message.usage for message in messages if message.kind == "response"]
        return [(u.input_tokens, u.cache_read_tokens, u.output_tokens) for u in used]

    return run


PEERS = {"LangChain": langchain_loop, "Pydantic AI": pydantic_ai, "Deep Agents": deep_agents}
