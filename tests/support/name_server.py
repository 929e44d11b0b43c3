"""A mock of a container engine's DNS, on loopback."""

import socketserver
import struct
import threading
from contextlib import contextmanager

LOOPBACK = b"\xc0\x0c" + struct.pack("!HHIH4B", 1, 1, 1, 4, 127, 0, 0, 1)


@contextmanager
def name_server(known):
    """Yields its port. A name is at 127.0.0.1 for as long as it is in `known`."""

    class Answer(socketserver.BaseRequestHandler):
        def handle(self):
            query, socket = self.request
            question = query[12 : query.index(0, 12) + 5]
            exists = question[1 : 1 + question[0]].decode() in known
            answered = exists and question[-4:-2] == b"\0\1"
            head = struct.pack("!5H", 0x8180 if exists else 0x8183, 1, answered, 0, 0)
            socket.sendto(query[:2] + head + question + LOOPBACK * answered, self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Answer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
