"""A client that follows docs/wire/link.md, on another implementation of Noise, talks to the real link over UDP."""

import hashlib
import socket
import struct
import subprocess
import sys

from dissononce.extras.meta.protocol.factory import NoiseProtocolFactory

STREAM, MESSAGE, FRAGMENT, CLOSE = 1, 2, 3, 4
FIRST_COUNTER = 65534


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def take_varint(data):
    if data[0] < 0x80:
        return data[0], data[1:]
    high, rest = take_varint(data[1:])
    return high << 7 | data[0] & 0x7F, rest


def nearest(low, bits, near):
    half = 1 << bits - 1
    return near + (low - near + half) % (2 * half) - half


class Client:
    def __init__(self, port, game_id):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(20)
        self.socket.connect(("127.0.0.1", port))
        game_hash = hashlib.sha256(bytes(32) + game_id).digest()
        noise = NoiseProtocolFactory().get_noise_protocol("Noise_NX_25519_ChaChaPoly_SHA256")
        handshake = noise.create_handshakestate()
        handshake.initialize(noise.pattern, True, b"retick\2\0" + game_hash)
        first = bytearray()
        handshake.write_message(struct.pack("<Q", FIRST_COUNTER), first)
        key = bytes(first[:32])
        hello = b"\x80" + key + b"\2\0" + game_hash[:8] + first[32:]
        cookie = self.ask(hello, b"\x81" + key, 53)
        payload = bytearray()
        self.sealer, self.opener = handshake.read_message(self.ask(hello + cookie, b"\x82" + key, 139), payload)
        self.server_key = handshake.rs.data
        self.id, self.expected = struct.unpack("<HQ", payload)
        self.counter = FIRST_COUNTER
        self.stream_start, self.stream = self.expected, b""
        self.acked, self.messages, self.fragments, self.reason = set(), [], {}, None

    def ask(self, hello, prefix, size):
        self.socket.send(hello.ljust(144, b"\0"))
        answer = self.socket.recv(2048)
        assert answer.startswith(prefix) and len(answer) == size, answer.hex()
        return answer[len(prefix) :]

    def send(self, kind, body):
        frame = varint(len(body) << 3 | kind) + body
        length = bytes([len(frame)]) if len(frame) < 0x80 else struct.pack("<H", len(frame) | 0x8000)
        self.seal(b"\4" + frame + length)

    def seal(self, text):
        header = struct.pack(">H", self.id) + struct.pack("<H", self.counter & 0xFFFF)
        self.sealer.set_nonce(self.counter)
        self.socket.send(header + self.sealer.encrypt_with_ad(header, text))
        self.counter += 1

    def take_ack(self, text):
        counter = nearest(struct.unpack("<H", text[:2])[0], 16, self.counter)
        delay, text = take_varint(text[2:])
        if delay & 1:
            _, text = take_varint(text)
        while True:
            run, text = take_varint(text)
            self.acked.update(range(counter, counter - (run >> 1), -1))
            if not run & 1:
                return text
            gap, text = take_varint(text)
            counter -= (run >> 1) + gap

    def take_frame(self, kind, body):
        """False for a piece of the stream that comes early, which this client doesn't keep."""
        if kind == STREAM:
            end = self.stream_start + len(self.stream)
            offset = nearest(int.from_bytes(body[:3], "little"), 24, end)
            if offset > end:
                return False
            self.stream += body[3 + end - offset :]
        elif kind == MESSAGE:
            self.messages.append(body)
        elif kind == FRAGMENT:
            self.fragments[struct.unpack("<III", body[:12])[2]] = body[12:]
        elif kind == CLOSE:
            self.reason = body
        return True

    def receive(self):
        """The packet's counter, whether its frames were kept, and its payload or None."""
        packet = self.socket.recv(2048)
        counter = nearest(struct.unpack("<H", packet[2:4])[0], 16, self.expected)
        self.opener.set_nonce(counter)
        text = self.opener.decrypt_with_ad(packet[:4], packet[4:])
        self.expected = max(self.expected, counter + 1)
        flags, text = text[0], text[1:]
        if flags & 1:
            text = self.take_ack(text)
        frames, kept = b"", True
        if flags & 4:
            length, end = (text[-1], -1) if text[-1] < 0x80 else ((text[-1] & 0x7F) << 8 | text[-2], -2)
            text, frames = text[: end - length], text[end - length : end]
        while frames:
            head, frames = take_varint(frames)
            kept &= self.take_frame(head & 7, frames[: head >> 3])
            frames = frames[head >> 3 :]
        return counter, kept, text if flags & 2 else None


def converse(client):
    large = bytes(range(250)) * 10
    stream = varint(2) + b"hi" + varint(len(large)) + large
    for start in reversed(range(0, len(stream), 1000)):
        client.send(STREAM, (FIRST_COUNTER + start).to_bytes(3, "little") + stream[start : start + 1000])
    skipped = client.counter
    client.counter += 1
    client.send(MESSAGE, b"maybe")
    for index in range(3):
        client.send(FRAGMENT, struct.pack("<III", 0, len(large), index) + large[1100 * index : 1100 * (index + 1)])
    sent = set(range(FIRST_COUNTER, client.counter)) - {skipped}
    while len(client.stream) < len(stream) or len(client.fragments) < 3 or not sent <= client.acked:
        client.receive()
    assert client.acked == sent
    assert client.stream == stream
    assert client.messages == [b"maybe"]
    assert b"".join(client.fragments[index] for index in range(3)) == large
    client.send(CLOSE, b"all good")
    while client.reason is None:
        client.receive()


def main():
    with subprocess.Popen([sys.argv[1]], stdout=subprocess.PIPE, text=True) as server:
        try:
            converse(Client(int(server.stdout.readline()), b"echo"))
            assert server.stdout.readline() == "all good\n"
            assert server.wait(20) == 0
        finally:
            server.kill()


if __name__ == "__main__":
    main()
