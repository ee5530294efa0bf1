"""A buffer that cannot be had is a MemoryError, and the stream can be set up again afterwards."""

import io
import sys

for kind in (io.BufferedReader, io.BufferedWriter, io.BufferedRandom):
    raw = io.BytesIO(b"abc")
    stream = kind(raw)
    try:
        stream.__init__(raw, buffer_size=sys.maxsize)
    except MemoryError as error:
        print(kind.__name__, repr(error))
    stream.__init__(raw, buffer_size=2)
    print(stream.read() if stream.readable() else stream.write(b"xyz"))
