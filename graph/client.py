"""duegraph from Python."""

import datetime as dt
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..ledger.batch import ReadOptions, Upload
from ..receivables.policy import Policy
from ..storage.company import local_date
from .approvals import Approvals
from .corrections import Correcting
from .costs import Costs
from .debugging import Debugging
from .explain import Explaining
from .result import Result
from .upkeep import Upkeep
lazy from ..ledger import importing


class Client(Approvals, Correcting, Costs, Debugging, Explaining, Upkeep):
    """One company's reviews. Each method does what the command of its name does.

    Bad input raises `InputError`. What happens inside a run is told by the result's `status`.
    """

    def run(self, request: str | None = None, *, key: str | None = None, **asked: Any) -> Result:
        """Runs a review until it is saved, waits or stops. `asked` is as for `order`."""
        return self.finish(self.start(self.order(request, **asked), key))

    def import_files(
        self,
        *files: str | Path | Upload,
        open_items: bool = False,
        dry_run: bool = False,
        progress: Callable[[str, float], None] | None = None,
        **options: Any,
    ) -> importing.ImportResult:
        """All or nothing. `options` are the fields of `ReadOptions`, such as `currency`."""
        named = [Path(file) if isinstance(file, str) else file for file in files]
        return importing.import_files(
            *(self.company, named, ReadOptions(**options)),
            today=self._date(),
            open_items=open_items,
            dry_run=dry_run,
            progress=progress,
        )

    def imports(self) -> Sequence[importing.ImportResult]:
        return importing.list_imports(self.company)

    def undo_import(self, id: int | None = None) -> importing.ImportResult:
        return importing.undo_import(self.company, id)

    def settings(self, **changes: Any) -> Policy:
        """The company's settings, after any changes."""
        return self.company.configure(changes) if changes else self.company.policy()

    def _date(self) -> dt.date:
        return self.today or local_date(self.company.policy())
