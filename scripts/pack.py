#!/usr/bin/env python3
"""pack.py DIR NATIVE EXECUTABLE...: writes an archive and a wheel for each static executable, and SHA256SUMS.

NATIVE is a partcomb that runs on this machine. It prints the version, the man pages and the completions.
Nothing in the result depends on the time, the user or the folder.
"""

import base64
import gzip
import hashlib
import io
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
#: By the machine field of an ELF header.
PROCESSORS = {62: "x86_64", 183: "aarch64"}
COMPLETIONS = {
    "bash": "share/bash-completion/completions/partcomb",
    "fish": "share/fish/vendor_completions.d/partcomb.fish",
    "zsh": "share/zsh/site-functions/_partcomb",
}
#: A static executable needs no C library, so it fits the oldest tags that both processors have.
PLATFORMS = ["manylinux2014", "manylinux_2_17", "musllinux_1_1"]
#: The first day of 1980, before which a zip file has no dates.
TIMESTAMP = 315532800

#: Contents by path.
Files = dict[str, bytes]


def shared_files(native: str) -> Files:
    """What goes beside `bin` in a prefix such as /usr/local."""
    files = {path: subprocess.check_output([native, "completions", shell]) for shell, path in COMPLETIONS.items()}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.check_call([native, "man", "--output", folder])
        files |= {f"share/man/man1/{page.name}": page.read_bytes() for page in sorted(Path(folder).iterdir())}
    for name in ["README.md", "CHANGELOG.md"]:
        files[f"share/doc/partcomb/{name}"] = (REPOSITORY / name).read_bytes()
    return files


def write_archive(folder: Path, name: str, executable: bytes, shared: Files) -> None:
    with (
        gzip.GzipFile(folder / f"{name}.tar.gz", "wb", compresslevel=6, mtime=TIMESTAMP) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for path, contents in {"bin/partcomb": executable, **shared}.items():
            member = tarfile.TarInfo(f"{name}/{path}")
            member.size, member.mtime = len(contents), TIMESTAMP
            member.mode = 0o755 if contents is executable else 0o644
            archive.addfile(member, io.BytesIO(contents))


def record_line(path: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(contents)}\n"


def write_wheel(folder: Path, version: str, processor: str, executable: bytes, shared: Files) -> None:
    name, platforms = f"partcomb-{version}", [f"{platform}_{processor}" for platform in PLATFORMS]
    summary = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))["package"]["description"]
    metadata = f"Metadata-Version: 2.1\nName: partcomb\nVersion: {version}\nSummary: {summary}\n"
    metadata += "Description-Content-Type: text/markdown\n\n"
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
    files = {
        f"{name}.data/scripts/partcomb": executable,
        **{f"{name}.data/data/{path}": contents for path, contents in shared.items()},
        f"{name}.dist-info/METADATA": metadata.encode() + (REPOSITORY / "README.md").read_bytes(),
        f"{name}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: pack.py\nRoot-Is-Purelib: false\n{tags}".encode(),
    }
    record = f"{name}.dist-info/RECORD"
    files[record] = ("".join(record_line(*file) for file in files.items()) + f"{record},,\n").encode()
    with zipfile.ZipFile(folder / f"{name}-py3-none-{'.'.join(platforms)}.whl", "w") as wheel:
        for path, contents in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if contents is executable else 0o100644) << 16
            wheel.writestr(member, contents, zipfile.ZIP_DEFLATED)


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    folder, native = Path(sys.argv[1]), sys.argv[2]
    folder.mkdir(parents=True)
    version, shared = subprocess.check_output([native, "--version"], text=True).split()[1], shared_files(native)
    for path in sys.argv[3:]:
        executable = Path(path).read_bytes()
        processor = PROCESSORS[int.from_bytes(executable[18:20], "little")]
        write_archive(folder, f"partcomb-{version}-{processor}-linux", executable, shared)
        write_wheel(folder, version, processor, executable, shared)
    sums = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in sorted(folder.iterdir())]
    (folder / "SHA256SUMS").write_text("".join(sums))


if __name__ == "__main__":
    main()
