"""Sets duegraph up in .venv, with nothing but Python, and then runs the demo or the tests.

python scripts/start.py demo [OPTIONS OF `duegraph run`]
python scripts/start.py test [OPTIONS OF pytest]
"""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
JOBS = {
    "demo": (["--editable", "."], ["duegraph", "run", "--demo"]),
    "test": (["--editable", ".[service,notebook]", "--group", "test"], ["pytest", "--numprocesses", "auto"]),
}


def main(arguments: list[str]) -> int | str:
    if sys.version_info < (3, 15):  # noqa: UP036
        return f"duegraph needs Python 3.15 or later, and this is {sys.version.split()[0]}."
    if not arguments or arguments[0] not in JOBS:
        return str(__doc__)
    packages, job = JOBS[arguments[0]]
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True)
    print("Installing into .venv ...", file=sys.stderr, flush=True)
    install = [PYTHON, "-m", "pip", "install", *packages]
    installed = subprocess.run(install, cwd=ROOT, capture_output=True, text=True, errors="replace")
    if installed.returncode:
        return installed.stdout[-2000:] + installed.stderr
    folder = ROOT if arguments[0] == "test" else None
    return subprocess.call([PYTHON, "-P", "-m", *job, *arguments[1:]], cwd=folder)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
