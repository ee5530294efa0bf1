import copy
import mmap
import os
import pickle
import shutil
import stat
import tempfile
from pathlib import Path, PurePosixPath


def show(operation, *arguments, **keywords):
    try:
        print(operation(*arguments, **keywords))
    except (OSError, ValueError, TypeError) as error:
        print(type(error).__name__, error)


root = Path("tree")
(root / "a/b").mkdir(parents=True)
(root / "a/one.txt").write_text("é\n", encoding="utf-8")
(root / "a/b/two.py").write_bytes(b"12345")
(root / "link").symlink_to("a/one.txt")
(root / "broken").symlink_to("nowhere")
(root / "hard").hardlink_to(root / "a/one.txt")
(root / os.fsdecode(b"odd\xff")).touch()
print(ascii(sorted(map(str, root.rglob("*")))), sorted(os.listdir(b"tree")))
print([(str(folder), sorted(folders), len(files)) for folder, folders, files in root.walk()])
print((root / "link").readlink(), (root / "link").resolve().relative_to(Path.cwd()), (root / "hard").stat().st_nlink)
with os.scandir(root) as entries:
    for entry in sorted(entries, key=lambda entry: entry.name):
        kinds = entry.is_dir(), entry.is_file(), entry.is_file(follow_symlinks=False), entry.is_symlink()
        print(ascii(entry.path), *kinds)

file = root / "a/b/two.py"
file.chmod(0o4751)
os.utime(file, ns=(1_500_000_000, -2_250_000_000))
status = file.stat()
print(stat.filemode(status.st_mode), status[6:9], status.st_atime, status.st_mtime, status.st_mtime_ns)
print(pickle.loads(pickle.dumps(status)).st_mtime_ns, len(status), status.n_fields, os.stat_result(range(10)))
print(copy.replace(os.terminal_size((80, 24)), lines=50))

shutil.copytree(root, "twin", symlinks=True)
print(Path("twin/a/b/two.py").stat().st_mtime, Path("twin/link").read_text(encoding="utf-8"))
shutil.rmtree("twin")
print(file.move(root / "moved"), Path("twin").exists(), (root / "moved").copy(root / "copied").read_bytes())

folder = os.open(root, os.O_RDONLY)
print(os.stat("moved", dir_fd=folder).st_size, len(os.listdir(folder)), len(os.listdir(folder)))
print(os.get_inheritable(folder))
os.close(folder)

with open(root / "copied", "r+b") as opened, mmap.mmap(opened.fileno(), 0) as mapped:
    mapped[1:3] = b"\nx"
    mapped.resize(7)
    print(mapped.readline(), mapped.find(b"4"), mapped[::-2], mapped.read(), list(mapped)[0])
    show(mapped.write, b"past the end")
print((root / "copied").read_bytes())

with tempfile.TemporaryDirectory(dir=".") as name, tempfile.NamedTemporaryFile(dir=name) as temporary:
    print(os.path.exists(temporary.name))
print(os.path.exists(name))

show(os.rename, "missing", Path("other"))
show(os.rmdir, root)
show(os.mkdir, b"tree")
show(os.stat, "a\0b")
show(os.stat, 1.5)
show(os.readlink, None)
show(Path("tree").read_text)
for path in ("", "//a/../..", "///a/./b//", "../a/../../b", "a/..", b"/a/\xff/..", PurePosixPath("é/../ü")):
    print(os.path.normpath(path), os.path.splitroot(path))
