#pragma once

#include "runtime/object/type.h"

// Message digests and HMAC on OpenSSL, which is not started until the first byte is hashed.
struct evp_md_st;

namespace eml::rt {

struct Algorithm {
  std::string_view name;  // as hashlib spells it
  const char* library_name;
  uint8_t digest_size;  // 0 if the caller chooses
  uint8_t block_size;
};

inline constexpr Algorithm kAlgorithms[] = {
    {"md5", "MD5", 16, 64},
    {"sha1", "SHA1", 20, 64},
    {"sha224", "SHA224", 28, 64},
    {"sha256", "SHA256", 32, 64},
    {"sha384", "SHA384", 48, 128},
    {"sha512", "SHA512", 64, 128},
    {"sha3_224", "SHA3-224", 28, 144},
    {"sha3_256", "SHA3-256", 32, 136},
    {"sha3_384", "SHA3-384", 48, 104},
    {"sha3_512", "SHA3-512", 64, 72},
    {"shake_128", "SHAKE128", 0, 168},
    {"shake_256", "SHAKE256", 0, 136},
    {"blake2b", "BLAKE2b512", 64, 128},
    {"blake2s", "BLAKE2s256", 32, 64},
    {"sha512_224", "SHA512-224", 28, 128},
    {"sha512_256", "SHA512-256", 32, 128},
    {"ripemd160", "RIPEMD160", 20, 64},
    {"sm3", "SM3", 32, 64},
    {"md5-sha1", "MD5-SHA1", 36, 64},
};

// By either name, in any case. Null if there is none.
const Algorithm* find_algorithm(const Str* name);
Result<const evp_md_st*> implementation_of(const Algorithm& algorithm);

extern constinit Type hash_type, extendable_hash_type, hmac_type;

// An absent `data` is none.
Ref make_hash(const Algorithm& algorithm, Value data);
Ref make_hmac(const Algorithm& algorithm, std::string_view key, Value data);
Ref digest_of(Value hash_or_hmac);

// The one of a constructor's `data` and `string` arguments that was given, or absent.
Result<Value> data_argument(Value data, Value string);
// Fails for a str, and for whatever else is not bytes-like.
Status check_hashable_data(Value data);

}  // namespace eml::rt
