"""How a checkpoint is written, on either database."""

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

# State is plain data, so a checkpoint may name no class of ours or anyone's to load.
SERIALIZER = JsonPlusSerializer(allowed_msgpack_modules=[])


def next_version(current: str | None) -> str:
    """A run's thread never forks, so a channel's version needs no random part: half a checkpoint's size."""
    return f"{int(current or 0) + 1:05}"
