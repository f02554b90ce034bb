"""Runs the commands and snippets of the README and docs/, each page in order and in a folder of its own.

usage: manual.py PREFIX DATA [PAGE...], where ranvier is installed under PREFIX and DATA has the published connectomes.
In Python, a comment after `print(...)` is a line that it must print.
"""

import contextlib
import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import ranvier

ROOT = Path(__file__).resolve().parent.parent

# These build, test or install ranvier itself, which .ci/run and .ci/python-full do around this script.
AROUND = re.compile(r"(\./quickstart|cmake --(preset|build)|pip |python3 -m venv|source |\.ci/|PYTHONPATH=)")

# Lets Open MPI start as root, and on a machine with one core.
LAUNCHABLE = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1"


def shell(command: str) -> None:
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", command], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command}\n{done.stdout}{done.stderr}")


def blocks_of(page: Path) -> list[tuple[str, str]]:
    """Those with a language. The others are synopses."""
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language]


def provide_files(text: str, data: Path) -> None:
    """What a page takes to be at hand."""
    for folder in ("examples", "bench", "build"):
        Path(folder).symlink_to(ROOT / folder)
    shutil.copy(data / "connectomes/celegans/herm_full_edgelist.csv", ".")
    shutil.copy(data / "classification/iris.csv", ".")
    shutil.copy(ROOT / "examples/network.toml", "model.toml")
    if "in.parquet" in text:
        shell("""python -c "import pandas; pandas.read_csv('herm_full_edgelist.csv').to_parquet('in.parquet')" """)
    if "sugar.txt" in text:
        shell("python bench/fly_brain.py . --scale 0.02")
        ids = [row[0] for row in csv.reader(Path("Completeness.csv").read_text().splitlines()[1:])]
        Path("sugar.txt").write_text("\n".join(ids[:20]))
        Path("group.txt").write_text("\n".join(ids[20:40]))
        Path("cells.csv").write_text(
            "root_id,cell_type\n" + "".join(f"{id},{'AB'[i % 2]}\n" for i, id in enumerate(ids))
        )


class Page:
    def __init__(self, path: Path, prefix: Path) -> None:
        self.path = path
        self.prefix = prefix
        self.variables: dict[str, object] = {"__name__": "manual"}

    def sh(self, code: str) -> None:
        for line in code.replace("\\\n", " ").splitlines():
            command = line.partition("  #")[0].strip()
            if AROUND.match(command):
                continue
            if self.path.name == "benchmarks.md":  # which take hours, so only their options are checked
                command = command.removeprefix("/usr/bin/time ") + " --help"
            if command.startswith("mpirun"):
                command = f"{LAUNCHABLE} PATH={self.prefix}/bin:$PATH {command}"
            shell(command)

    def bash(self, code: str) -> None:
        """A script for Slurm, whose command runs here as one process on the CPU."""
        shell("SCRATCH=.\n" + re.sub(r"srun( --\S+)*", "", code).replace("--device gpu", "--device cpu"))

    def python(self, code: str) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, self.path.name, "exec"), self.variables)
        for expected in re.findall(r"^\s*print\(.*\)  # (.*)$", code, re.MULTILINE):
            if expected not in printed.getvalue().splitlines():
                raise RuntimeError(f"it does not print {expected!r}, but\n{printed.getvalue()}")

    def toml(self, code: str) -> None:
        """A whole model, or something to add to the worm's."""
        if "[populations." in code:
            Path("whole.toml").write_text(code)
            return shell("ranvier run whole.toml")
        shell("ranvier import herm_full_edgelist.csv --out added --force")
        with Path("added/model.toml").open("a") as model:
            model.write("\n" + code)
        shell("ranvier run added/model.toml")

    def json(self, code: str) -> None:
        Path("file.json").write_text(code)
        (ranvier.Recogniser if "pattern" in json.loads(code) else ranvier.DRNClassifier).load("file.json")

    def cmake(self, code: str) -> None:
        """The project in which the page's C++ is built."""
        Path("CMakeLists.txt").write_text(code)

    def cpp(self, code: str) -> None:
        if self.path.name == "neuron-model.md":
            return self.neuron_model(code)
        if not Path("CMakeLists.txt").exists():
            self.cmake(dict(blocks_of(ROOT / "docs/cpp.md"))["cmake"])
        if "int main" not in code:
            top, _, statements = code.partition("\n\n")
            code = f"{top}\nint main() {{\n{statements}}}\n"
        Path("main.cpp").write_text(code)
        shell(f"cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH={self.prefix} && cmake --build out && out/app")

    def neuron_model(self, code: str) -> None:
        """Compiles the few files that make the reference know the model, and links them before the library's own."""
        if "TEST_P" not in code:
            listed = (ROOT / "kernels/model/neuron_models.hpp").read_text()
            listed = listed.replace("#include <tuple>", '#include <tuple>\n#include "model/pif.hpp"')
            Path("model").mkdir()
            Path("model/pif.hpp").write_text(code)
            Path("model/neuron_models.hpp").write_text(re.sub(r"(using NeuronModels[^;]*)>;", r"\1, Pif>;", listed))
            return
        Path("main.cpp").write_text(code)
        self.cmake(
            dict(blocks_of(ROOT / "docs/cpp.md"))["cmake"]
            + f"""
            find_package(GTest REQUIRED)
            target_sources(app PRIVATE {ROOT}/host/network/populations.cpp {ROOT}/kernels/reference/reference.cpp)
            target_include_directories(app PRIVATE . {ROOT}/kernels {ROOT}/host {ROOT}/tests)
            target_link_libraries(app PRIVATE GTest::gmock_main)
            """
        )
        shell(f"cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH={self.prefix} && cmake --build out")
        shell("out/app --gtest_filter='*Reference' | grep 'PASSED.* 1 test'")


def run_page(prefix: Path, data: Path, path: Path) -> bool:
    begun = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("bin").mkdir()
        Path("bin/ranvier").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m ranvier "$@"\n')
        Path("bin/ranvier").chmod(0o755)
        os.environ["PATH"] = f"{scratch}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
        os.environ["HOME"] = scratch
        provide_files(path.read_text(), data)
        page = Page(path, prefix)
        for language, code in blocks_of(path):
            try:
                getattr(page, language)(code)
            except Exception as error:
                print(f"{path.name} FAILS in this block:\n{code}\n{type(error).__name__}: {error}", flush=True)
                return False
    print(f"{path.name}: {len(blocks_of(path))} blocks in {time.monotonic() - begun:.0f} s", flush=True)
    return True


def broken_links(page: Path) -> Iterator[str]:
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        if not target.exists():
            yield f"{page.name} links to {file}, which is not there"
            continue
        headings = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE) if anchor else []
        if anchor and anchor not in (re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings):
            yield f"{page.name} links to {file}#{anchor}, which is no heading"


def main() -> None:
    prefix, data, *chosen = (Path(argument).resolve() for argument in sys.argv[1:])
    pages = chosen or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    with ProcessPoolExecutor(mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        passed = list(pool.map(partial(run_page, prefix, data), [page for page in pages if blocks_of(page)]))
    sys.exit("\n".join(link for page in pages for link in broken_links(page)) or not all(passed))


if __name__ == "__main__":
    main()
