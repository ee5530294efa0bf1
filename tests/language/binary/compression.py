"""The compressors round-trip in pieces of any size, and report bad data."""

import _bz2
import _lzma
import zlib

text = b"".join(b"%d squared is %d\n" % (number, number * number) for number in range(3000))
raw = {"format": _lzma.FORMAT_RAW, "filters": [{"id": _lzma.FILTER_DELTA, "dist": 2}, {"id": _lzma.FILTER_LZMA2, "preset": 0}]}
for make_compressor, make_decompressor in (
    (zlib.compressobj, zlib._ZlibDecompressor),
    (lambda: zlib.compressobj(wbits=-9, zdict=b"squared"), lambda: zlib._ZlibDecompressor(-9, b"squared")),
    (lambda: _bz2.BZ2Compressor(1), _bz2.BZ2Decompressor),
    (lambda: _lzma.LZMACompressor(preset=0), _lzma.LZMADecompressor),
    (lambda: _lzma.LZMACompressor(**raw), lambda: _lzma.LZMADecompressor(**raw)),
):
    compressor, decompressor = make_compressor(), make_decompressor()
    packed = compressor.compress(text[:999]) + compressor.compress(memoryview(text)[999:]) + compressor.flush()
    source, pieces = packed + b"rest", []
    while not decompressor.eof:
        size = 700 if decompressor.needs_input or len(pieces) % 5 == 0 else 0
        pieces.append(decompressor.decompress(source[:size], 1500))
        source = source[size:]
    print(b"".join(pieces) == text, max(map(len, pieces)), decompressor.unused_data + source)
    for action in lambda: decompressor.decompress(b""), lambda: make_decompressor().decompress(b"\xff" * 40):
        try:
            action()
        except Exception as error:
            print(type(error).__name__, error)

packed = zlib.compress(text, 9)
inflater = zlib.decompressobj()
start = inflater.decompress(packed + b"rest", 10)
twin = inflater.copy()
print(start + inflater.flush() == text, inflater.unused_data, twin.eof, len(twin.decompress(twin.unconsumed_tail)))
print(zlib.crc32(text), zlib.adler32(text), zlib.decompress(zlib.compress(b"", wbits=31), 47))
for action in lambda: zlib.decompress(packed[:-9]), lambda: zlib.compress(b"", 10), lambda: zlib.compressobj(wbits=1):
    try:
        action()
    except (zlib.error, ValueError) as error:
        print(error)
properties = _lzma._encode_filter_properties({"id": _lzma.FILTER_LZMA1, "lc": 1, "dict_size": 1 << 16})
print(properties, _lzma._decode_filter_properties(_lzma.FILTER_LZMA1, properties))
