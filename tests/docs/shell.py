"""Runs commands as a reader of the docs would type them."""

import re
import socket
import subprocess
from contextlib import ExitStack

OUTPUT = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


class Shell(ExitStack):
    """`serve` and `label` run until the shell is left, and on a free port in place of 8080."""

    def __init__(self):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])

    def run(self, command):
        """What `command` prints. It must succeed."""
        command = command.replace("8080", self.port)
        if re.match("bayesift (serve|label)", command):
            return self._serve(command.rstrip("&\n")).replace(self.port, "8080")
        argv = ["bash", "-eo", "pipefail", "-c", command]
        done = subprocess.run(argv, encoding="utf-8", timeout=120, check=False, **OUTPUT)
        assert done.returncode == 0, f"$ {command}\n{done.stdout}"
        return done.stdout

    def _serve(self, command):
        port = f"--port {self.port}" if command.startswith("bayesift serve") else ""
        argv = ["bash", "-c", f"exec {command} {port}"]
        server = self.enter_context(subprocess.Popen(argv, encoding="utf-8", **OUTPUT))
        self.callback(server.terminate)
        printed = ""
        while "http://" not in printed:
            line = server.stdout.readline()
            assert line, printed
            printed += line
        return printed
