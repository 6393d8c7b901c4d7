"""Generates libs/rollkeeper/v1 from protos/. With --check, fails if what is there is out of date."""

import shutil
import sys
import tempfile
from importlib import resources
from pathlib import Path

from grpc_tools import protoc

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"
PACKAGE = Path("rollkeeper/v1")
GENERATED = ROOT / "libs" / PACKAGE


def generate(out: Path) -> Path:
    plugins = Path(sys.executable).parent
    base = [
        "protoc",
        f"-I{PROTOS}",
        f"-I{resources.files('grpc_tools') / '_proto'}",
        f"--plugin=protoc-gen-mypy={plugins / 'protoc-gen-mypy'}",
        f"--plugin=protoc-gen-mypy_grpc={plugins / 'protoc-gen-mypy_grpc'}",
    ]
    messages = [f"--python_out={out}", f"--mypy_out=quiet:{out}", *map(str, sorted(PROTOS.rglob("*.proto")))]
    service = [
        f"--grpc_python_out={out}",
        f"--mypy_grpc_out=quiet:{out}",
        f"{PROTOS / PACKAGE}/gateway.proto",
    ]
    if protoc.main(base + messages) or protoc.main(base + service):
        sys.exit("protoc failed.")
    (out / PACKAGE / "__init__.py").write_text('"""Generated from protos/ by scripts/protos.py."""\n')
    return out / PACKAGE


def contents(folder: Path) -> set[tuple[str, bytes]]:
    return {(file.name, file.read_bytes()) for file in folder.glob("*.py*")}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fresh = generate(Path(scratch))
        stale = sorted({name for name, _ in contents(fresh) ^ contents(GENERATED)})
        if stale and "--check" in sys.argv:
            sys.exit(f"Out of date: {', '.join(stale)}. Run: .venv/bin/python scripts/protos.py")
        for name in stale:
            if (fresh / name).exists():
                shutil.copy(fresh / name, GENERATED)
            else:
                (GENERATED / name).unlink()
    print("The generated protobuf code is current.")


if __name__ == "__main__":
    main()
