"""A small run from the shell, beside importing LangGraph and SQLAlchemy and doing nothing."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from large_books import TODAY, write_books

ROUNDS = 11
REQUEST = "支払期限を過ぎた請求書を調べ、今月の確認用レポートを下書き保存して"


def seconds(arguments, database):
    environment = os.environ | {"DUEGRAPH_DATABASE_URL": f"sqlite:///{database}"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


with TemporaryDirectory() as name:
    folder = Path(name)
    files = write_books(folder, 400)
    run = ["-m", "duegraph", "run", REQUEST, "--today", str(TODAY)]
    commands = {
        "`import langgraph.graph, sqlalchemy`": ["-c", "import langgraph.graph, sqlalchemy"],
        "`run`, 400 imported invoices": run,
        "`run --from`, the same as files": [*run, *(f"--from={file}" for file in files)],
        "`run --demo`": [*run, "--demo"],
        "`run --demo`, making the database": [*run, "--demo"],
        "`--help`": ["-m", "duegraph", "--help"],
    }
    seconds(["-m", "duegraph", "import", *files], folder / "books.db")
    rounds = [
        [
            seconds(arguments, folder / (f"new{turn}.db" if "making" in label else "books.db"))
            for label, arguments in commands.items()
        ]
        for turn in range(ROUNDS)
    ]
times = [median(column) for column in zip(*rounds, strict=True)]
print(f"Median of {ROUNDS}, in turn.\n\n| Command | Seconds | × the import |\n|---|--:|--:|")
for label, taken in zip(commands, times, strict=True):
    print(f"| {label} | {taken:.2f} | {taken / times[0]:.2f} |")
