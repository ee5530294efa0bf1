"""binascii on every short input from an awkward alphabet, summed up by a checksum."""

import binascii
from itertools import product


def outcome(function, data, options):
    try:
        return function(data, **options)
    except binascii.Error as error:
        return str(error).encode()


def survey(function, alphabet, longest, prefix=b"", **options):
    total = 0
    for length in range(longest + 1):
        for parts in product(alphabet, repeat=length):
            total = binascii.crc32(outcome(function, prefix + bytes(parts), options) + b"|", total)
    print(function.__name__, options, total)


survey(binascii.a2b_base64, b"Qz=\n", 6)
survey(binascii.a2b_base64, b"Qz=\n", 6, strict_mode=True)
survey(binascii.b2a_base64, b"\0\xff>", 5, newline=False)
survey(binascii.a2b_hex, b"0fFg", 4)
survey(binascii.a2b_uu, b'!"` \n~', 4)
survey(binascii.b2a_uu, b"\0\xffa", 4, backtick=True)
survey(binascii.a2b_qp, b"=4_\r\n", 5, header=True)
for options in {}, {"quotetabs": True}, {"istext": False}, {"header": True}:
    survey(binascii.b2a_qp, b". \t\r\n_\xe9", 3, **options)
    survey(binascii.b2a_qp, b"a \r\n=", 3, b"x" * 73, **options)
print(binascii.hexlify(b"abcde", "-", -2), binascii.crc_hqx(b"123456789", -1), binascii.crc32(b"a", -1))
for bad in "é", 5:
    try:
        binascii.a2b_base64(bad)
    except (TypeError, ValueError) as error:
        print(error)
