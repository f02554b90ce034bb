import ast
import inspect
import subprocess
import sys
from pathlib import Path

import ranvier
from ranvier import _core


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(scope):
    nodes = {
        getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", "_"): node for node in scope.body
    }
    return {name: nodes[name] for name in public(nodes)}


def test_the_stub_declares_what_the_extension_has():
    folder = Path(ranvier.__file__).parent
    assert (folder / "py.typed").exists()
    stub = declared(ast.parse((folder / "_core.pyi").read_text()))
    assert set(stub) == public(dir(_core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert set(declared(node)) == public(dir(getattr(_core, name)))


def test_all_that_is_public_has_a_docstring():
    for name in (*ranvier.__all__, "DRNClassifier"):
        thing = getattr(ranvier, name)
        members = [vars(thing)[key] for key in public(vars(thing))] if inspect.isclass(thing) else []
        for each in (thing, *members):
            assert each.__doc__ or not (callable(each) or isinstance(each, property | classmethod)), (name, each)


def test_numpy_is_the_one_library_that_is_needed():
    script = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "pyarrow", "scipy", "matplotlib", "neo", "networkx"]))
from ranvier import *
import ranvier
spikes = compose("AB").recognise("AB").spikes
open("edges.parquet", "wb").write(b"PAR1\\0")
for call in (spikes.to_pandas, lambda: ranvier.DRNClassifier, lambda: import_connectome("edges.parquet")):
    try:
        call()
    except (ImportError, InputError) as error:
        print(str(error).rpartition(": ")[2])
"""
    printed = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert printed.splitlines() == ["pip install pandas", "pip install scikit-learn", "pip install pyarrow"]


def test_the_command_starts_without_numpy():
    script = "import sys, ranvier.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    assert {"Network", "DRNClassifier"} <= set(dir(ranvier))
    assert not hasattr(ranvier, "Netwrok")
