"""Drives Debian's Firefox by its own protocol, Marionette. Playwright needs a special build."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack

from web.serving import wait_until


class Firefox(ExitStack):
    """It keeps its profile in `folder`, and saves downloads there."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def __enter__(self):
        with ExitStack() as stack:
            port = self._start(stack)
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), 90))
            self.stream = stack.enter_context(connection.makefile("rwb"))
            self._receive()
            self.send("NewSession", timeouts={"implicit": 30_000})
            self.push(stack.pop_all())
        return self

    def _start(self, stack):
        profile = self.folder / "profile"
        profile.mkdir()
        settings = {
            "marionette.port": 0,
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(self.folder),
        }
        lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items()]
        (profile / "user.js").write_text("\n".join(lines))
        argv = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
        process = stack.enter_context(subprocess.Popen(argv, env={**os.environ, "HOME": profile}))
        stack.callback(process.terminate)
        port = profile / "MarionetteActivePort"
        wait_until(lambda: port.exists() and port.read_text(), seconds=90)
        return int(port.read_text())

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result.get("value")

    def find(self, selector):
        """Waits for the element."""
        [reference] = self.send("FindElement", using="css selector", value=selector).values()
        return reference

    def text(self, selector):
        return self.send("GetElementText", id=self.find(selector))

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def type(self, selector, keys):
        self.send("ElementSendKeys", id=self.find(selector), text=keys)
