# Every socket here talks only to another that this test has made.
import os
import select
import selectors
import socket
import threading


def show(operation, *arguments):
    try:
        print(operation(*arguments))
    except (OSError, ValueError, TypeError, OverflowError) as error:
        print(type(error).__name__, error)


def shout(server):
    connection, _ = server.accept()
    with connection, connection.makefile("rw", encoding="utf-8") as lines:
        lines.write(lines.read().upper())


with socket.create_server(("127.0.0.1", 0)) as server:
    thread = threading.Thread(target=shout, args=(server,))
    thread.start()
    with socket.create_connection(server.getsockname(), timeout=30) as client:
        print(client.getpeername() == server.getsockname(), client.family, client.type, client.gettimeout())
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.sendall("héllo\n".encode() * 100_000)
        client.shutdown(socket.SHUT_WR)
        print(b"".join(iter(lambda: client.recv(65536), b"")) == "HÉLLO\n".encode() * 100_000)
    thread.join()
    server.settimeout(0.01)
    show(server.accept)
    server.setblocking(False)
    show(server.accept)

with socket.socket() as deaf, socket.socket() as caller:
    for address in (("127.0.0.1", 70000), "127.0.0.1", ("127.0.0.1",), (1, 0), ("127.0.0.1", 0)):
        show(deaf.bind, address)
    show(caller.connect, deaf.getsockname())
show(caller.send, b"closed")

with socket.socket(type=socket.SOCK_DGRAM) as own:
    own.bind(("127.0.0.1", 0))
    own.sendto(b"datagram", own.getsockname())
    target = bytearray(4)
    print(own.recvfrom_into(target) == (4, own.getsockname()), target)

with socket.socket(socket.AF_UNIX) as named, socket.socket(socket.AF_UNIX) as caller:
    named.bind("door")
    named.listen()
    caller.connect("door")
    print(repr(caller.getsockname()), caller.getpeername())

left, right = socket.socketpair()
with left, right:
    reader, writer = os.pipe()
    socket.send_fds(left, [b"two ", b"parts"], [writer])
    print(select.select([left, right], [left], [], 0) == ([right], [left], []))
    for selector in (selectors.PollSelector(), selectors.EpollSelector()):
        with selector:
            selector.register(right, selectors.EVENT_READ, "right")
            selector.register(reader, selectors.EVENT_READ, "pipe")
            print([(key.data, events) for key, events in selector.select(1)])
    data, (copy,), _, _ = socket.recv_fds(right, 100, 1)
    os.write(copy, b"through the copy")
    print(data, os.read(reader, 100), select.select([right], [], [], 0.001))

print(socket.getaddrinfo("127.0.0.1", 80, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST))
print(socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, "0:0::1")), socket.htons(1))
show(socket.inet_aton, "300.1.1.1")
