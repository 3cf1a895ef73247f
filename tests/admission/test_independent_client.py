"""A client that follows link.md and session.md of docs/wire joins a real server with a token, and exchanges an RPC.

It also shows the server the tokens that Retick's own client would never send."""

import base64
import pathlib
import re
import subprocess
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "link"))
from test_independent_client import FIRST_COUNTER, STREAM, Client, take_varint, varint  # noqa: E402

HELLO, WELCOME, RPC = 1, 2, 6
ADOPTS, HAS_TOKEN = 2, 8
PROJECT = '[project]\ngame_id = "independent"\n'
SCRIPT = 'function on_rpc(name, args, from) if name == "ping" then rpc("pong " .. from, args, { to = from }) end end'
# A table that holds the string "hi", as docs/reference/lua.md lays it out.
ARGUMENTS = bytes([6, 1, 0, 4, 2]) + b"hi"


def text(value):
    return varint(len(value)) + value


class Player(Client):
    def __init__(self, port, token):
        super().__init__(port, b"independent")
        self.written = self.read = 0
        self.say(bytes([HELLO, ADOPTS | HAS_TOKEN]) + text(token))

    def say(self, message):
        self.send(STREAM, (FIRST_COUNTER + self.written).to_bytes(3, "little") + text(message))
        self.written += len(text(message))

    def hear(self, kind):
        """The next message of that type, or None once the server has closed the link."""
        while self.reason is None:
            size, rest = take_varint(self.stream[self.read :] + bytes(1))
            if not 0 < size < len(rest):
                self.receive()
                continue
            self.read += len(varint(size)) + size
            if rest[0] == kind:
                return rest[1:size]
        return None


def retick(*flags):
    return subprocess.run([sys.argv[1], *flags], check=True, stdout=subprocess.PIPE).stdout.strip()


def converse(port, issue, server_key, other_key):
    good = issue(server_key)
    none = base64.urlsafe_b64encode(b'{"alg":"none"}').rstrip(b"=")
    _, claims, signature = good.split(b".")
    for token, why in [
        (none + b"." + claims + b".", b"unsigned"),
        (none + b"." + claims + b"." + signature, b"signature is wrong"),
        (issue(other_key), b"for another server"),
        (good + b"\0", b"malformed"),
        (b"words", b"isn't a JWT"),
    ]:
        refused = Player(port, token)
        assert refused.hear(WELCOME) is None and why in refused.reason, refused.reason

    player = Player(port, good)
    assert player.server_key.hex().encode() == server_key
    assert take_varint(player.hear(WELCOME))[0] == 300
    player.say(bytes([RPC, 0]) + text(b"ping") + varint(0) + ARGUMENTS)
    answer = player.hear(RPC)
    assert answer[1:] == text(b"pong 300") + varint(0) + ARGUMENTS, answer


def main():
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "project.toml").write_text(PROJECT)
        pathlib.Path(folder, "main.lua").write_text(SCRIPT)
        server_key = retick("keygen", f"{folder}/server.key")
        issuer_key = retick("keygen", "--issuer", f"{folder}/issuer.key")

        def issue(key):
            return retick("token", "--key", f"{folder}/issuer.key", "--server-key", key, "--client", "300")

        flags = ["--server", "--port", "any", "--seconds", "60", "--key", f"{folder}/server.key", "--issuer-key"]
        with subprocess.Popen([sys.argv[1], folder, *flags, issuer_key], stderr=subprocess.PIPE, text=True) as server:
            try:
                port = next(found for line in server.stderr if (found := re.search(r"listening on .*port (\d+)", line)))
                converse(int(port[1]), issue, server_key, issuer_key)
                server.terminate()
                assert server.wait(20) == 0
            finally:
                server.kill()


if __name__ == "__main__":
    main()
