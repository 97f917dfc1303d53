"""Stores a database and an exported run in today's format, for every later release to open.

python tests/formats/make.py
"""

import json
import sys
from compression import zstd
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "support"))

from offices import REQUEST, office  # noqa: E402

BOOKS = {
    "customers": "id,name,kana,email\nC1,青葉商事,アオバショウジ,ap@aoba.example\nC3,山田商店,,keiri@yamada.example",
    "deposits": "date,payer,amount,currency\n2026-09-10,ｶ)ｱｵﾊﾞｼﾖｳｼﾞ,109340,JPY",
    "notes": "invoice,date,text\nY-1,2026-09-01,数量が違うとの連絡あり",
}


def main():
    folder = HERE / f"v{len(list(HERE.glob('v*'))) + 1}"
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "duegraph.db")
        with office(f"sqlite:///{file}", files=BOOKS, user="accountant") as client:
            client.settings(name="みなと商会", time_zone="Asia/Tokyo")
            saved = client.run(REQUEST, key="first")
            client.export(saved.run_id, folder / "run.duegraph")
            client.confirm("A-1")
            runs = {
                "saved": saved.run_id,
                "unclear": client.run("overdue invoices for zorbly").run_id,
                "which_customer": client.run("山田商店の未入金").run_id,
                "approval": client.run(remind=True).run_id,
            }
            stored = {"runs": runs, "report": saved.report.to_dict()}
            with client.company.database.alone() as connection:
                connection.exec_driver_sql("VACUUM")
        (folder / "duegraph.db.zst").write_bytes(zstd.compress(file.read_bytes(), level=19))
    (folder / "stored.json").write_text(
        json.dumps(stored, ensure_ascii=False, indent=1) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
