"""Deposits that are not from customers: interest, loans, refunds of tax, and the company's own money."""

import re
from functools import cached_property

from .payers import Name, fold, has_kana, parse, sound
from .policy import Policy
from .readings import needs_reading, readings

# Matched against `payers.fold`, so the kana are full-size.
_WORDING = re.compile(
    r"利息|利子|融資|借入|貸付|還付|税務署|配当|助成金|補助金|給付金|保険金|満期|出資金|資本金"
    r"|資金移動|口座間|自社口座|定期預金|定期解約|キヤツシユバツク|ゼイムシヨ|カンプキン|コクゼイ"
    r"|シキンイドウ|セイサクキンユウ|セイサクコウコ|ジヨセイキン|ホジヨキン|キユウフキン|ハイトウキン"
    r"|(?<![ァ-ー])(?:オ|ケツサン|ヨキン|フツウ|ウケトリ)?リソク(?![ァ-ー])"
    # Only at the start: ユウシ is also a given name.
    r"|^(?:ゴ?ユウシ(?:ジツコウ|キン)?|カリイレ(?:キン)?|カンプ)(?![ァ-ー])"
    r"|\b(?:INTEREST|INT (?:PAID|EARNED)|LOAN|DRAWDOWN|DIVIDEND|CASH ?BACK|IRS TREAS|HMRC"
    r"|(?:TAX|VAT|GST) (?:REFUND|REF|REPAY\w*)|CAPITAL (?:CONTRIBUTION|INJECTION)"
    r"|(?:INTERNAL|OWN ACCOUNT|OWN) TRANSFER"
    r"|(?:TRANSFER|TFR|XFER) FROM (?:SAVINGS|SAV|CHECKING|CHK|RESERVE))\b"
)


class NonSales:
    def __init__(self, policy: Policy) -> None:
        self._name = policy.name
        self._listed = {parse(name).key for name in policy.own_names} - {""}
        self._own = parse(policy.name)

    def listed(self, payer: Name) -> bool:
        return payer.key in self._listed

    def worded(self, text: str, payer: Name, memo: str | None) -> bool:
        """A company may be called Interest Media Ltd, so a name with a legal form is never just wording."""
        company = payer.form or payer.closed
        return bool(_WORDING.search(fold(memo or "")) or (not company and _WORDING.search(fold(text))))

    def own(self, payer: Name, *, cut: bool) -> bool:
        if not payer.key or (payer.form and self._own.form and payer.form != self._own.form):
            return False
        key = sound(payer.key)
        names = [sound(name) for name in (self._own.key, *self._listed)]
        names += self._spoken if has_kana(key) else ()
        return any(name == key or (cut and name.startswith(key)) for name in names)

    @cached_property
    def _spoken(self) -> list[str]:
        return [sound(key) for key in readings(self._name)] if needs_reading(self._own.key) else []
