"""What our savers add to LangGraph's, on either database."""

from collections.abc import Sequence
from functools import partial
from typing import Any, override

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ..storage.owner import Owner

# State is plain data, so a checkpoint may name no class of ours or anyone's to load.
SERIALIZER = JsonPlusSerializer(allowed_msgpack_modules=[])


class Owned(BaseCheckpointSaver[str]):
    """One transaction a step. Nodes run one at a time, so a checkpoint or a release always follows."""

    owner: Owner
    _superseded: frozenset[str | None] = frozenset()  # the checkpoints that another has followed

    @override
    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        is_new = self.owner.run.token == 1 and not self._superseded
        return None if is_new else super().get_tuple(config)

    @override
    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """Only an interrupt's or a failure's are ever written: the next checkpoint supersedes the rest."""
        put, id = super().put_writes, config.get("configurable", {})["checkpoint_id"]
        kept = list(writes)
        # LangGraph calls this and `put` from two threads, in either order.
        self.owner.postpone(lambda: id in self._superseded or put(config, kept, task_id, task_path))

    @override
    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        place, state = config.get("configurable", {}), checkpoint["channel_values"]
        self._superseded |= {place.get("checkpoint_id")}
        put = partial(super().put, config, checkpoint, metadata, new_versions)
        # Before the first node, the run's row holds all of the state. After the last, its release follows.
        if "steps" in state and ("outcome" not in state or state.get("remind")):
            return put()
        self.owner.postpone(put)
        thread = {name: place[name] for name in ("thread_id", "checkpoint_ns")}
        return {"configurable": {**thread, "checkpoint_id": checkpoint["id"]}}

    @override
    def get_next_version(self, current: str | None, channel: None) -> str:
        """A run's thread never forks, so a version needs no random part, which is half a checkpoint."""
        return f"{int(current or 0) + 1:05}"
