"""Stands between ltui and the real stub, to play stubs that no release has: newer or faulty."""

import re
import socket
import struct
import threading
from typing import Callable

from support.batch import PATIENCE_SECONDS
from support.screen import wait_until
from support.sbpf import HOST, Vm

PACKET = re.compile(rb"\$([^#]*)#..", re.DOTALL)
RUN = re.compile(rb"(.)\*(.)", re.DOTALL)
RUN_LENGTH_BIAS = 29
INSTRUCTION_SIZE = 8


def framed(payload: str) -> bytes:
    body = payload.encode("latin-1")
    return b"$%s#%02x" % (body, sum(body) % 256)


class Line:
    """One side's packets."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connection = connection
        self._pending = b""

    def receive(self) -> str:
        while not (match := PACKET.search(self._pending)):
            more = self.connection.recv(4096)
            if not more:
                raise ConnectionResetError
            self._pending += more
        self._pending = self._pending[match.end() :]
        body = match[1]
        while run := RUN.search(body):
            repeated = run[1] * (run[2][0] - RUN_LENGTH_BIAS + 1)
            body = body[: run.start()] + repeated + body[run.end() :]
        return body.decode("latin-1")

    def ask(self, request: str) -> str:
        self.connection.sendall(framed(request))
        return self.receive()


# From the stub and a request to the reply's payload, to raw bytes, or to None to pass it on.
Answerer = Callable[[Line, str], str | bytes | None]


class Relay:
    """Serves one connection at `address`. An answerer hangs up by raising ConnectionError."""

    def __init__(self, vm: Vm, answer: Answerer) -> None:
        self.requests: list[str] = []
        self._vm = vm
        self._answer = answer
        self._listener = socket.create_server((HOST, 0))
        self._listener.settimeout(PATIENCE_SECONDS)
        self.address = f"{HOST}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def _reach_stub(self) -> socket.socket:
        connection = socket.socket()
        wait_until(lambda: connection.connect_ex((HOST, self._vm.port)) == 0, self._vm.log)
        return connection

    def _reply(self, stub: Line, request: str) -> bytes:
        answer = self._answer(stub, request)
        if answer is not None:
            return answer if isinstance(answer, bytes) else framed(answer)
        reply = stub.ask(request)
        has_output = request.startswith("qRcmd") and reply != "OK"
        return framed(reply) + (framed(stub.receive()) if has_output else b"")

    def _serve(self) -> None:
        with self._listener:
            connection, _ = self._listener.accept()
        with connection, self._reach_stub() as far_end:
            client, stub = Line(connection), Line(far_end)
            try:
                while True:
                    self.requests.append(client.receive())
                    connection.sendall(self._reply(stub, self.requests[-1]))
            except ConnectionError:
                pass


class CallStackPacket:
    """Adds qSBPFCallStack to a VM with fixed frames, by running it one instruction at a time."""

    def __init__(self) -> None:
        self._callers: list[tuple[int, int]] = []
        self._traps: set[int] = set()

    @staticmethod
    def _position(stub: Line) -> tuple[int, int]:
        *_, frame_pointer, pc = struct.unpack("<12Q", bytes.fromhex(stub.ask("g")))
        return pc, frame_pointer

    def _step(self, stub: Line) -> str:
        pc, frame_pointer = self._position(stub)
        reply = stub.ask("s")
        if reply[0] in "WX":
            return reply
        new_pc, new_frame_pointer = self._position(stub)
        if new_frame_pointer > frame_pointer:
            self._callers.insert(0, (pc + INSTRUCTION_SIZE, frame_pointer))
        elif new_frame_pointer < frame_pointer:
            self._callers.pop(0)
        return "T05swbreak:;" if new_pc in self._traps else reply

    def __call__(self, stub: Line, request: str) -> str | None:
        if request == "qSBPFCallStack:1":
            frames = [self._position(stub), *self._callers]
            return b"".join(struct.pack("<QQ", *frame) for frame in frames).hex()
        if request[:2] in ("Z0", "z0"):
            self._traps ^= {int(request.split(",")[1], 16)}
            return "OK"
        if request not in ("s", "c"):
            return None
        while (reply := self._step(stub)) == "S05" and request == "c":
            pass
        return reply
