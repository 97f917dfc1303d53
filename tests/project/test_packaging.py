"""What a user installs, from a wheel or a git URL, outside the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NOT_INSTALLED = ("tests", "notebooks", "benchmarks", "docs", "scripts")


def run(*arguments, cwd):
    done = subprocess.run([*map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    """The working tree as a fresh repository, so that no stale build folder is packed."""
    ignored = shutil.ignore_patterns(".*", "__pycache__", "build", "dist", "*.egg-info")
    folder = shutil.copytree(ROOT, tmp_path / "clone", ignore=ignored)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all", cwd=folder)
    return folder


def demo_beside_a_users_graph(requirement, folder):
    """Only duegraph is installed afresh; its dependencies are this environment's."""
    folder.mkdir()
    (folder / "graph.py").write_text("MINE = True\n")
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        folder / "site",
        requirement,
        cwd=folder,
    )
    (folder / "use.py").write_text(
        "import sys; sys.path.append('site'); sys.meta_path[:] = [f for f in sys.meta_path if 'ditable' not in repr(f)]\n"
        "import duegraph, graph\n"
        "assert graph.MINE and 'site' in duegraph.__path__[0]\n"
        "from duegraph.cli import main; main()\n"
    )
    assert sorted(path.name for path in (folder / "site").iterdir() if "dist-info" not in path.name) == [
        "bin",
        "duegraph",
    ]
    return json.loads(
        run(sys.executable, "use.py", "run", "--demo", "--json", "--out", "review.html", cwd=folder)
    )


def test_a_wheel_holds_every_file_of_the_product_and_runs_the_demo(clone, tmp_path):
    product = {
        name for name in run("git", "ls-files", cwd=clone).splitlines() if not name.startswith(NOT_INSTALLED)
    }
    run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=clone)
    [wheel] = tmp_path.glob("*.whl")
    packed = {
        name.removeprefix("duegraph/")
        for name in zipfile.ZipFile(wheel).namelist()
        if name.startswith("duegraph/")
    }
    assert packed == {name for name in product if "/" in name or name.endswith((".py", ".typed"))}
    assert demo_beside_a_users_graph(wheel, tmp_path / "user")["status"] == "saved"


def test_a_git_url_runs_the_demo(clone, tmp_path):
    assert demo_beside_a_users_graph(f"git+{clone.as_uri()}", tmp_path / "user")["status"] == "saved"
