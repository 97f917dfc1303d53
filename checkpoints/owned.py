"""What our savers add to LangGraph's, on either database."""

from collections.abc import Sequence
from functools import partial
from typing import Any, override

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ..storage.owner import Owner

# State is plain data, so a checkpoint may name no class of ours or anyone's to load.
SERIALIZER = JsonPlusSerializer(allowed_msgpack_modules=[])


class Owned(BaseCheckpointSaver[str]):
    owner: Owner

    @override
    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """Nodes run one at a time, so a checkpoint or the run's release follows at once: commit with it."""
        self.owner.postpone(partial(super().put_writes, config, list(writes), task_id, task_path))

    @override
    def get_next_version(self, current: str | None, channel: None) -> str:
        """A run's thread never forks, so a version needs no random part, which is half a checkpoint."""
        return f"{int(current or 0) + 1:05}"
