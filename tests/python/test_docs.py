"""Every sample in the docstrings, the README and docs/, and with those the packages, from outside the checkout."""

import doctest
import importlib
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import warpfold as wf

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SAMPLES = [
    (page.stem, language, code)
    for page in PAGES
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
]
MPIRUN = ROOT / "tools" / "local_mpirun.sh"
CUDA = shutil.which("nvcc") is not None


def samples(*languages):
    chosen = [(page, code) for page, language, code in SAMPLES if language in languages]
    return pytest.mark.parametrize("code", [code for _, code in chosen], ids=[page for page, _ in chosen])


class User:
    """Someone with a copy of the repository, a home and a new virtual environment, who has followed docs/install.md."""

    def __init__(self, home):
        self.home = home
        self.checkout = home / "warpfold"
        shutil.copytree(ROOT, self.checkout, ignore=shutil.ignore_patterns("build", ".*", "__pycache__"))
        subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "MAKE"))}
        self.environment["PATH"] = f"{home}/venv/bin:{os.environ['PATH']}"
        script = "".join(code for page, language, code in SAMPLES if (page, language) == ("install", "sh"))
        # pip keeps its real home, with its settings.
        self.printed = self.run(script.replace("~/", f"{home}/").replace("$HOME", str(home)), self.checkout)
        self.prefix = (home / ".local").rename(home / "moved")
        self.environment["PKG_CONFIG_PATH"] = f"{self.prefix}/lib/pkgconfig"
        self.environment["LD_LIBRARY_PATH"] = f"{self.prefix}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")

    def run(self, script, folder):
        done = subprocess.run(["bash", "-ec", script], cwd=folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return User(tmp_path_factory.mktemp("home"))


def test_every_sample_has_a_language_that_is_run():
    assert {language for _, language, _ in SAMPLES} == {"c", "cmake", "cpp", "pycon", "python", "sh"}


@pytest.mark.parametrize("name", ["", *(f".{module.name}" for module in pkgutil.iter_modules(wf.__path__))])
def test_docstrings(name):
    assert doctest.testmod(importlib.import_module("warpfold" + name), extraglobs={"wf": wf, "np": np}).failed == 0


def test_every_function_has_an_example():
    without = [name for name in wf.__all__ if ">>>" not in getattr(wf, name).__doc__]
    assert without == ["CudaError", "RankError", "Shard"]  # a Shard's needs ranks, and is in docs/ranks.md


@pytest.mark.parametrize("page", [page for page in PAGES if "```pycon" in page.read_text()], ids=lambda page: page.stem)
def test_sessions(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert attempted > failed == 0


@samples("python")
def test_python(code, python, request, tmp_path):
    if "cuda" in code:
        request.getfixturevalue("gpu")
    (tmp_path / "sample.py").write_text(code + "\nprint('done')")
    if "mpi4py" in code:
        assert python("2", sys.executable, tmp_path / "sample.py", executable=MPIRUN).count("done") == 2
    else:
        assert python(tmp_path / "sample.py") == "done\n"


@samples("c", "cpp")
def test_c_and_cxx(code, user, tmp_path):
    if code.startswith("struct"):  # an excerpt, which the library's own tests run
        assert any(code in header.read_text() for header in ROOT.glob("include/**/*.hpp"))
        return
    body = "\n".join(line for line in code.splitlines() if not line.startswith("#include"))
    over_mpi = "MPI_" in code
    if "wf::" in code:
        compiler = "nvcc --extended-lambda -x cu" if "__device__" in code else "c++ -std=c++17 -x c++"
        source = f"""#include <warpfold/{"mpi" if over_mpi else "warpfold"}.hpp>
            int main() try {{ {body}
            }} catch (const wf::cuda_error&) {{ if (wf::has_gpu()) throw; printf("no GPU"); }}"""
    else:
        compiler, source = "cc -std=c99 -x c", f"#include <warpfold/warpfold.h>\nint main(void) {{ {body}\n}}"
    if compiler.startswith("nvcc") and not CUDA:
        pytest.skip("there is no nvcc")
    (tmp_path / "sample").write_text("#include <stdio.h>\n" + source)
    packages, launcher = ("warpfold mpi-cxx", f"{MPIRUN} 2") if over_mpi else ("warpfold", "")
    printed = user.run(f"{compiler} sample $(pkg-config --cflags --libs {packages}) && {launcher} ./a.out", tmp_path)
    if printed == "no GPU":
        pytest.skip("it ran up to its first use of a GPU")
    assert printed == ""


@samples("cmake")
def test_an_outside_cmake_project(code, user, tmp_path):
    (tmp_path / "warpfold").symlink_to(user.checkout)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(outside CXX)\nadd_executable(app warpfold/examples/first.cpp)\n"
        + code
    )
    user.run(f"cmake -G Ninja -B build -DCMAKE_PREFIX_PATH={user.prefix} && cmake --build build", tmp_path)
    assert set(user.run("build/app", tmp_path).split()) == {"1"}


@pytest.mark.parametrize("code", [code for page, language, code in SAMPLES if language == "sh" and page != "install"])
def test_commands(code, user):
    """The targets that would run these tests again, or take as long, or need a GPU, are only planned."""
    if "nvcc" in code and not CUDA:
        pytest.skip("there is no nvcc")
    assert user.run(re.sub(r"^make (?=run|test|bench|check)", "make --dry-run ", code, flags=re.M), user.checkout)


def test_following_the_install_page(user):
    assert f"warpfold {wf.__version__}\nCPU" in user.printed
    assert "1 3\nwarpfold::min: x is empty" in user.printed


def test_only_the_interfaces_are_exported(user):
    listing = "nm --dynamic --defined-only --demangle --format=just-symbols "
    symbols = user.run(listing + "lib/libwarpfold.so", user.prefix).splitlines()
    names = {re.split(r"[(\[]", symbol)[0].split("::")[-1].strip("~=") for symbol in symbols}
    headers = "".join(header.read_text() for header in ROOT.glob("include/**/*.h*"))
    assert {name for name in names if not re.search(rf"\b{name}\b", headers)} == set()
    assert set(re.findall(r"^\S.* (wf_\w+)\(", headers, re.M)) <= names and len(symbols) < 80
    assert all(symbol.startswith(("wf_", "warpfold::", "typeinfo for warpfold::")) for symbol in symbols)
