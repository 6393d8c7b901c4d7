"""What an installed package needs and a checkout would hide the lack of."""

import re
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rollkeeper import __version__
from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SOURCES = {
    file.relative_to(ROOT / top).as_posix(): file
    for top in ("libs", "services")
    for file in (ROOT / top).rglob("*")
    if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(ROOT).parts)
}


def test_the_wheel_holds_the_licence_and_every_file_of_the_packages_and_no_other(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names, information = set(archive.namelist()), f"rollkeeper-{__version__}.dist-info/"
    assert f"{information}licenses/LICENSE" in names
    assert {name for name in names if not name.startswith(information)} == SOURCES.keys()
    assert {name.rpartition(".")[2] for name in names} >= {"sql", "md", "toml", "html", "css", "js", "svg", "typed"}


def test_the_oldest_libraries_allowed_can_load_the_generated_code():
    floors = {each.name: str(each.specifier) for each in map(Requirement, PROJECT["dependencies"])}
    for library, file, pattern in [
        ("protobuf", "gateway_pb2.py", r"Protobuf Python Version: (\S+)"),
        ("grpcio", "gateway_pb2_grpc.py", r"GRPC_GENERATED_VERSION = '(.+)'"),
    ]:
        needed = re.search(pattern, SOURCES[f"rollkeeper/v1/{file}"].read_text())[1]
        assert floors[library] == f">={needed.removesuffix('.0')}"


def test_every_library_that_is_imported_is_a_dependency():
    declared = [
        *PROJECT["dependencies"],
        *(each for extra in PROJECT["optional-dependencies"].values() for each in extra),
    ]
    names = {canonicalize_name(Requirement(each).name) for each in declared}
    supplied = {top for top, by in packages_distributions().items() if names & set(map(canonicalize_name, by))}
    imported = set()
    for file in (file for name, file in SOURCES.items() if name.endswith(".py")):
        imported |= set(
            re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?$)", file.read_text(), re.M)
        )
    ours = {name.partition("/")[0] for name in SOURCES}
    assert {"".join(found) for found in imported} - sys.stdlib_module_names - ours - supplied == set()
