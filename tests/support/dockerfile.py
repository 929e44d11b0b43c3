"""Carry out a Dockerfile's instructions in a folder, for machines that have no container engine.

The system's Python stands in for the base image. Build steps run as one unprivileged user, and whatever
follows USER as the user that it names, who therefore cannot write to what was built. An instruction that
this module does not know is an error, so that none goes untested in silence.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from string import Template

BUILDER = 65534  # nobody


def instructions(dockerfile):
    """Pairs of a keyword and its text, with comments dropped and continued lines joined."""
    text = re.sub(r"^\s*#.*\n", "", dockerfile.read_text(), flags=re.MULTILINE).replace("\\\n", " ")
    return [tuple(line.split(None, 1)) for line in text.splitlines() if line.strip()]


def context_files(context):
    """The relative paths that .dockerignore lets through. The last rule to match a path decides."""
    lines = (context / ".dockerignore").read_text().splitlines()
    rules = [(_pattern(line.lstrip("!")), line[0] == "!") for line in lines if line and line[0] != "#"]

    def is_kept(path):
        return next((keep for pattern, keep in reversed(rules) if pattern.fullmatch(path)), True)

    paths = (Path(folder, name) for folder, _, names in os.walk(context) for name in names)
    return sorted(filter(is_kept, (path.relative_to(context).as_posix() for path in paths)))


def _pattern(glob):
    """Matches what the glob names, and everything beneath that."""
    wildcards = {"**/": "(.*/)?", "*": "[^/]*"}
    pieces = re.split(r"(\*\*/|\*)", glob)
    return re.compile("".join(wildcards.get(piece, re.escape(piece)) for piece in pieces) + "(/.*)?")


class Replay:
    """An "image" in `root`: /app and /tmp are moved under it, and the server is put on a loopback port."""

    def __init__(self, context, root, port):
        self.context, self.root = context, root
        self.moved = {"/app": f"{root}/app", "/tmp": f"{root}/tmp", "0.0.0.0": "127.0.0.1", "8501": str(port)}
        # pip reaches its index as it does on this machine. Nothing else is inherited.
        inherited = re.compile(r"PIP_.*|SSL_CERT_.*|.*_PROXY", re.IGNORECASE)
        self.env = {name: value for name, value in os.environ.items() if inherited.fullmatch(name)}
        self.env["PATH"] = "/usr/bin:/bin"
        self.workdir = root
        self.user = f"{BUILDER}:{BUILDER}"
        self.commands = {}

    def build(self):
        self.root.chmod(0o755)
        (self.root / "tmp").mkdir()
        (self.root / "tmp").chmod(0o1777)
        for keyword, text in instructions(self.context / "Dockerfile"):
            self._carry_out(keyword, re.sub("|".join(map(re.escape, self.moved)), self._move, text))

    def as_user(self, command):
        user, group = self.user.split(":")
        return ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", *command]

    def run(self, command):
        return subprocess.run(
            self.as_user(command), cwd=self.workdir, env=self.env, capture_output=True, text=True, timeout=400
        )

    def _move(self, match):
        return self.moved[match[0]]

    def _carry_out(self, keyword, text):
        match keyword:
            case "FROM" | "EXPOSE":
                pass
            case "ENV":
                self.env |= dict(
                    Template(pair).substitute(self.env).split("=", 1) for pair in shlex.split(text)
                )
            case "WORKDIR":
                self.workdir = Path(text)
                assert self.workdir.is_relative_to(self.root), f"{text} is outside the replay's folder"
                self.workdir.mkdir()
                self.workdir.chmod(0o755)
                os.chown(self.workdir, BUILDER, BUILDER)
            case "COPY":
                self._copy(*shlex.split(text))
            case "RUN":
                result = self.run(["sh", "-c", text])
                assert result.returncode == 0, f"RUN {text}\n{result.stdout}{result.stderr}"
            case "USER":
                self.user = text
            case "HEALTHCHECK" | "ENTRYPOINT" | "CMD":
                self.commands[keyword] = json.loads(text[text.index("[") :])
            case _:
                raise NotImplementedError(f"the replay does not know {keyword}")

    def _copy(self, source, destination):
        assert destination == "./", "the replay copies only into the working directory"
        names = [name for name in context_files(self.context) if source in (".", name)]
        assert names, f"COPY {source}: no such file in the build context"
        for name in names:
            (self.workdir / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.context / name, self.workdir / name)
            for path in (self.workdir / part for part in (name, *Path(name).parents[:-1])):
                path.chmod(0o750 if path.is_dir() else 0o640)  # As in a clone made under umask 027.
                os.chown(path, BUILDER, BUILDER)
