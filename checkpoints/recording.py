"""A run's recording: what was asked, every step, and the evidence. It is all that a replay needs."""

import os
from compression import zstd
from pathlib import Path
from typing import Any

import msgspec

from ..errors import ConflictError, InputError
from ..storage.company import Company
from ..storage.evidence import Evidence, everything_held
from ..storage.runs import Run, Runs
from ..storage.steps import Step, steps_of

SUFFIX = ".duegraph"
_MAGIC = b"duegraph run 1\n"


class Recording(msgspec.Struct):
    """The body of an exported file. A stored format."""

    run_id: str
    asked: dict[str, Any]
    status: str
    steps: list[Step]  # every attempt, oldest first
    evidence: dict[str, bytes]

    def path(self, *, first_failure: bool = False) -> list[Step]:
        """The last attempt at each step, or the attempts up to the first that failed."""
        taken: dict[int, Step] = {}
        for step in self.steps:
            taken[step.number] = step
            if first_failure and step.outcome == "failed":
                break
        return list(taken.values())

    def open_evidence(self) -> Evidence:
        def load(digest: str) -> bytes:
            if digest not in self.evidence:
                raise InputError(f"The recording of {self.run_id} lacks the evidence {digest!r}.")
            return self.evidence[digest]

        return Evidence(load)


def unpruned(company: Company, run_id: str) -> Run:
    run = Runs(company).get(run_id)
    if run.pruned:
        raise ConflictError(
            f"Run {run.id} has been pruned: its steps and evidence are gone. Its report is kept."
        )
    return run


def recording_of(company: Company, run_id: str) -> Recording:
    run = unpruned(company, run_id)
    steps = steps_of(company, run.id)  # before the evidence, which a live run only adds to
    if not steps:
        raise ConflictError(f"Run {run.id} is {run.status} and has taken no step.")
    return Recording(run.id, run.asked, run.status, steps, everything_held(company, run.id))


def write_recording(recording: Recording, path: Path) -> None:
    try:
        # It holds a company's books, so only its owner may read it.
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(_MAGIC + zstd.compress(msgspec.msgpack.encode(recording), options=_CHECKED))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


_CHECKED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}


def read_recording(path: str | Path) -> Recording:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not content.startswith(_MAGIC):
        raise InputError(f"{path} is not a run exported by this or an earlier duegraph.")
    try:
        return msgspec.msgpack.decode(zstd.decompress(content[len(_MAGIC) :]), type=Recording)
    except (zstd.ZstdError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
