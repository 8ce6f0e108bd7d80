"""`robomem run` in a pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys


class Terminal:
    def __init__(self, *options, python=sys.executable):
        self.master, slave = pty.openpty()
        command = [python, "-m", "robomem", "run", *options]
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)
        self.unread = b""

    def after(self, text, keys=""):
        while text.encode() not in self.unread:
            assert select.select([self.master], [], [], 60)[0], self.unread.decode()
            self.unread += os.read(self.master, 4096)
        self.unread = self.unread.split(text.encode(), 1)[1]
        os.write(self.master, keys.encode())

    def exit_code(self):
        self.after("Report:")
        code = self.process.wait(60)
        os.close(self.master)
        return code
