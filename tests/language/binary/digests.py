"""Every digest, whole and in pieces, with HMAC and the key derivations."""

import _blake2
import _hashlib

text = bytes(range(256)) * 20
for name in "md5 sha1 sha224 SHA256 sha384 sha512 sha512_256 sha3_224 sha3_256 sha3_384 sha3_512 blake2s sm3".split():
    first = _hashlib.new(name, text[:100])
    second = first.copy()
    first.update(memoryview(text)[100:])
    signed = _hashlib.hmac_new(text[:200], b"message", name)
    print(first.name, first.block_size, first.hexdigest()[:16], second.hexdigest()[:16], signed.hexdigest()[:16])
print(_hashlib.openssl_shake_128(text).hexdigest(9), _hashlib.openssl_shake_256().digest(3))
print(_hashlib.hmac_digest(b"key", b"", _hashlib.openssl_md5).hex())
print(_hashlib.pbkdf2_hmac("sha1", b"word", b"salt", 3, 25).hex())
print(_hashlib.scrypt(b"word", salt=b"salt", n=4, r=1, p=1, dklen=8).hex())
for blake in _blake2.blake2b, _blake2.blake2s:
    tree = blake(text, digest_size=9, key=b"k", salt=b"s", person=b"p", fanout=2, depth=3, leaf_size=4, node_offset=5,
                 node_depth=1, inner_size=7, last_node=True)
    print(blake().hexdigest()[:16], tree.copy().hexdigest(), blake.SALT_SIZE)
for action in (
    lambda: _hashlib.openssl_md5("text"),
    lambda: _hashlib.openssl_md5(5),
    lambda: _blake2.blake2s(key=text),
    lambda: _hashlib.compare_digest("é", "é"),
    lambda: _hashlib.pbkdf2_hmac("sha1", b"", b"", 0),
):
    try:
        action()
    except (TypeError, ValueError) as error:
        print(isinstance(error, TypeError), str(error)[:25])
print(_hashlib.compare_digest(b"ab", bytearray(b"ab")), _hashlib.compare_digest("ab", "abc"))
