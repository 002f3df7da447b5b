"""Just enough of HBase's RPC to send the shim what Harrow's own client never would."""

import socket
import struct

PROTOCOL = 3


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(data):
    return varint(len(data)) + data


def message(*fields):
    """Takes pairs of a field's number and its value."""
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + sized(value)
        for number, value in fields
    )


def framed(data):
    return struct.pack(">I", len(data)) + data


def call_shim(region, user, request, method=b"Run"):
    """Returns the whole answer to a method of HarrowService."""
    host, port = region["server"].split(":")
    greeting = message((1, message((1, user.encode()))), (2, b"ClientService"))
    header = message((1, 1), (3, b"ExecService"), (4, 1))
    name = message((1, 1), (2, region["name"].encode("latin-1")))
    call = message((1, b""), (2, b"harrow.pb.HarrowService"), (3, method), (4, request))
    body = sized(header) + sized(message((1, name), (2, call)))
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        connection.sendall(b"HBas\0P" + framed(greeting) + framed(body))
        answer = connection.makefile("rb")
        return answer.read(struct.unpack(">I", answer.read(4))[0])


def sum_request(start=b"", stop=b""):
    """A request for the sum of d:v, as proto/harrow.proto lays it out."""
    query = message(
        (1, message((1, b"d"), (2, b"v"))),
        (2, message((1, 1), (2, 0), (5, 1))),
        (2, message((1, 16), (2, 2), (3, b"\0"), (6, b"_exact"))),
        (5, 1),
        (6, message((1, 1), (2, 1))),
    )
    return message((1, PROTOCOL), (2, message((1, start), (2, stop))), (9, query))


def nested(*numbers):
    """Fields inside one another. The innermost holds 1."""
    first, *rest = numbers
    return message((first, nested(*rest) if rest else 1))


def garbled(data, random):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        data[random.randrange(len(data))] = random.choice(
            [0, 1, 2, 127, 255, random.randrange(256)]
        )
    return bytes(data)
