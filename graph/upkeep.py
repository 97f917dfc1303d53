"""Keeping the database small, and forgetting a company."""

from datetime import timedelta

from ..errors import InputError
from ..storage.tables import now
from .desk import Desk
lazy from ..checkpoints import pruning
lazy from ..reminders.senders import erase_mail


class Upkeep(Desk):
    def prune(self, older_than_days: float) -> int:
        """Drops what only a replay needs, for runs that ended that long ago. Returns how many runs."""
        if not 0 <= older_than_days <= 36_500:
            raise InputError("The age is 0 to 36,500 days.")
        return pruning.prune(self.company, now() - timedelta(days=older_than_days))

    def erase(self) -> int:
        """Deletes everything of this company's, for good. Returns how many rows."""
        erase_mail(self.company.id)
        return pruning.erase(self.company)
