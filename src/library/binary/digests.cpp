#include "library/binary/digests.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <cerrno>
#include <memory>

#include "base/text.h"
#include "library/binary/coder.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

struct FreeContext {
  void operator()(EVP_MD_CTX* context) const { EVP_MD_CTX_free(context); }
};
using Context = std::unique_ptr<EVP_MD_CTX, FreeContext>;

struct Hash : Object {
  const Algorithm* algorithm = nullptr;
  Context context;  // null until it is needed
  Context outer;    // of an HMAC
  std::mutex mutex;
};

// Once an algorithm has been found, only a lack of memory makes the library fail.
void require(int result) {
  if (result != 1) throw std::bad_alloc();
}

Context make_context() {
  Context context(EVP_MD_CTX_new());
  require(context != nullptr ? 1 : 0);
  return context;
}

Context copy_context(const Context& original) {
  if (original == nullptr) return nullptr;
  Context copy = make_context();
  require(EVP_MD_CTX_copy_ex(copy.get(), original.get()));
  return copy;
}

void feed(const Context& context, std::string_view bytes) {
  require(EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()));
}

Status start(Context& context, const Algorithm& algorithm) {
  if (context != nullptr) return Ok{};
  const EVP_MD* implementation = EML_TRY(implementation_of(algorithm));
  Context fresh = make_context();
  require(EVP_DigestInit_ex(fresh.get(), implementation, nullptr));
  context = std::move(fresh);
  return Ok{};
}

Ref finish(const Context& context, const Algorithm& algorithm, size_t size) {
  Ref result = Ref::adopt(allocate_bytes(size));
  uint8_t* out = result.as<Bytes>()->data();
  if (size != 0) {
    require(algorithm.digest_size != 0 ? EVP_DigestFinal_ex(context.get(), out, nullptr)
                                       : EVP_DigestFinalXOF(context.get(), out, size));
  }
  return result;
}

Status update(Hash* hash, Value data) {
  EML_TRY(check_hashable_data(data));
  const Buffer buffer = EML_TRY(Buffer::read(data));
  const auto turn = take_turn(hash->mutex);
  EML_TRY(start(hash->context, *hash->algorithm));
  run_on_bytes(buffer.size(), [&] { feed(hash->context, buffer.bytes()); });
  return Ok{};
}

Ref digest_of_size(Hash* hash, size_t size) {
  const auto turn = take_turn(hash->mutex);
  EML_TRY(start(hash->context, *hash->algorithm));
  Ref inner = finish(copy_context(hash->context), *hash->algorithm, size);
  if (hash->outer == nullptr) return inner;
  const Context outer = copy_context(hash->outer);
  feed(outer, inner.as<Bytes>()->bytes());
  return finish(outer, *hash->algorithm, size);
}

Ref allocate_hash(Type& type, const Algorithm& algorithm) {
  auto* hash = allocate<Hash>(type);
  hash->algorithm = &algorithm;
  return Ref::adopt(hash);
}

Ref copy(const Args& arguments) {
  auto* original = arguments[0].as<Hash>();
  const auto turn = take_turn(original->mutex);
  Ref result = allocate_hash(*original->type, *original->algorithm);
  result.as<Hash>()->context = copy_context(original->context);
  result.as<Hash>()->outer = copy_context(original->outer);
  return result;
}

Ref digest(const Args& arguments) { return digest_of(arguments[0]); }

Ref extendable_digest(const Args& arguments) {
  const int64_t size =
      EML_TRY(to_int64(EML_TRY(parse_arguments(arguments.after_first(), {"digest", 1}, {"length"}))[0]));
  if (size < 0) return raise(value_error, {"negative digest length"});
  if (size >= int64_t{1} << 29) return raise(overflow_error, {"digest length is too large"});
  return digest_of_size(arguments[0].as<Hash>(), size);
}

template <NativeFunction Digest>
Ref in_hexadecimal(const Args& arguments) {
  return call_method(EML_TRY(Digest(arguments)), EML_NAME("hex"), {});
}

Ref update_hmac(const Args& arguments) {
  const auto [data] = EML_TRY(parse_arguments(arguments.after_first(), {"update", 1}, {"msg"}));
  return none_after(update(arguments[0].as<Hash>(), data));
}

Ref name_of(Value self) {
  return make_str(join_pieces({type_of(self) == &hmac_type ? "hmac-" : "", self.as<Hash>()->algorithm->name}));
}

Ref hash_repr(Value self) {
  return make_str(
      join_pieces({"<", self.as<Hash>()->algorithm->name, " ", type_of(self) == &hmac_type ? "HMAC" : type_name(self),
                   " object @ ", address_text(self), ">"}));
}

constexpr MethodDef kHashMethods[] = {
    {"copy", copy, Convention::NoArguments},
    {"digest", digest, Convention::NoArguments},
    {"hexdigest", in_hexadecimal<digest>, Convention::NoArguments},
    kNoPickling,
    of_one("update", [](const Args& arguments) { return none_after(update(arguments[0].as<Hash>(), arguments[1])); }),
};
constexpr MethodDef kHmacMethods[] = {
    kHashMethods[0], kHashMethods[1], kHashMethods[2], kNoPickling, {"update", update_hmac}};
constexpr MethodDef kExtendableMethods[] = {{"digest", extendable_digest},
                                            {"hexdigest", in_hexadecimal<extendable_digest>}};
constexpr PropertyDef kProperties[] = {
    {"block_size", [](Value self) { return make_int(self.as<Hash>()->algorithm->block_size); }},
    {"digest_size", [](Value self) { return make_int(self.as<Hash>()->algorithm->digest_size); }},
    {"name", name_of},
};

constexpr TypeSpec hash_spec(std::string_view name, Type* base, std::span<const MethodDef> (*methods)()) {
  return {.name = name,
          .base = base,
          .methods = methods,
          .properties = table_of<kProperties>,
          .dispose = dispose_as<Hash>,
          .repr = hash_repr};
}

}  // namespace

const Algorithm* find_algorithm(const Str* name) {
  if (!name->is_ascii()) return nullptr;
  const std::string wanted = ascii_lower(std::string(name->bytes()));
  const auto is_named = [&](std::string_view known) {
    return known.size() == wanted.size() && ascii_lower(std::string(known)) == wanted;
  };
  for (const Algorithm& algorithm : kAlgorithms) {
    const bool is_older_sha = algorithm.name.starts_with("sha") && algorithm.name.size() <= 6;
    if (is_named(algorithm.name) || is_named(algorithm.library_name) ||
        (is_older_sha && is_named(join_pieces({"sha-", algorithm.name.substr(3)})))) {
      return &algorithm;
    }
  }
  return nullptr;
}

Result<const EVP_MD*> implementation_of(const Algorithm& algorithm) {
  static constinit const EVP_MD* fetched[std::size(kAlgorithms)] = {};
  const EVP_MD*& implementation = fetched[&algorithm - kAlgorithms];
  if (implementation == nullptr) {
    // No file of the system's may change what a digest is, or be opened from the sandbox.
    require(OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_NO_ADD_ALL_CIPHERS |
                                    OPENSSL_INIT_NO_ADD_ALL_DIGESTS | OPENSSL_INIT_NO_LOAD_CRYPTO_STRINGS,
                                nullptr));
    // A fetch would use this even if it could not be made.
    require(OSSL_LIB_CTX_get0_global_default() != nullptr ? 1 : 0);
    errno = 0;
    implementation = EVP_MD_fetch(nullptr, algorithm.library_name, nullptr);
    require(implementation != nullptr || errno != ENOMEM ? 1 : 0);
  }
  if (implementation == nullptr) return raise(value_error, {"unsupported hash type ", algorithm.name});
  return implementation;
}

Ref make_hash(const Algorithm& algorithm, Value data) {
  Ref hash = allocate_hash(algorithm.digest_size != 0 ? hash_type : extendable_hash_type, algorithm);
  if (!data.is_absent()) EML_TRY(update(hash.as<Hash>(), data));
  return hash;
}

Ref make_hmac(const Algorithm& algorithm, std::string_view key, Value data) {
  EML_ASSERT(algorithm.digest_size != 0);
  Ref result = allocate_hash(hmac_type, algorithm);
  auto* hmac = result.as<Hash>();
  std::string block(key);
  if (key.size() > algorithm.block_size)
    block = EML_TRY(digest_of(EML_TRY(make_hash(algorithm, make_bytes(key))))).as<Bytes>()->bytes();
  block.resize(algorithm.block_size);
  constexpr char kInnerPad = 0x36;
  constexpr char kOuterPad = 0x5C;
  for (Context* context : {&hmac->context, &hmac->outer}) {
    for (char& byte : block) byte ^= context == &hmac->context ? kInnerPad : kInnerPad ^ kOuterPad;
    EML_TRY(start(*context, algorithm));
    feed(*context, block);
  }
  if (!is_absent_or_none(data)) EML_TRY(update(hmac, data));
  return result;
}

Ref digest_of(Value hash_or_hmac) {
  return digest_of_size(hash_or_hmac.as<Hash>(), hash_or_hmac.as<Hash>()->algorithm->digest_size);
}

Result<Value> data_argument(Value data, Value string) {
  if (data.is_absent() || string.is_absent()) return data.is_absent() ? string : data;
  return raise(type_error, {"'data' and 'string' are mutually exclusive and support for 'string' keyword parameter is "
                            "slated for removal in a future version."});
}

Status check_hashable_data(Value data) {
  if (data.is<Str>()) return raise(type_error, {"Strings must be encoded before hashing"});
  return has_buffer(data) ? Status(Ok{}) : raise(type_error, {"object supporting the buffer API required"});
}

constinit Type hash_type{hash_spec("_hashlib.HASH", nullptr, table_of<kHashMethods>)};
constinit Type extendable_hash_type{hash_spec("_hashlib.HASHXOF", &hash_type, table_of<kExtendableMethods>)};
constinit Type hmac_type{hash_spec("_hashlib.HMAC", nullptr, table_of<kHmacMethods>)};

}  // namespace eml::rt
