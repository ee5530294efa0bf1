#include "library/sha512.h"

#include <algorithm>
#include <array>

#include "runtime/big_int.h"

namespace eml::rt {
namespace {

// The first 64 bits after the point in a root of each of the first primes, which is how the standard gets its
// constants.
template <size_t Count>
std::array<uint64_t, Count> root_fractions(unsigned degree) {
  std::array<uint64_t, Count> fractions{};
  Mpz prime;
  Mpz root;
  for (uint64_t& fraction : fractions) {
    mpz_nextprime(prime.get(), prime.get());
    mpz_mul_2exp(root.get(), prime.get(), 64 * degree);
    mpz_root(root.get(), root.get(), degree);
    fraction = mpz_getlimbn(root.get(), 0);
  }
  return fractions;
}

void absorb(std::array<uint64_t, 8>& digest, const char* block) {
  static const auto kRoundConstants = root_fractions<80>(3);
  std::array<uint64_t, 80> words{};
  for (size_t i = 0; i < 128; ++i) words[i / 8] = words[i / 8] << 8 | static_cast<uint8_t>(block[i]);
  for (size_t i = 16; i < words.size(); ++i) {
    const uint64_t early = words[i - 15];
    const uint64_t late = words[i - 2];
    words[i] = words[i - 16] + (std::rotr(early, 1) ^ std::rotr(early, 8) ^ early >> 7) + words[i - 7] +
               (std::rotr(late, 19) ^ std::rotr(late, 61) ^ late >> 6);
  }
  std::array<uint64_t, 8> working = digest;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const uint64_t first = h + (std::rotr(e, 14) ^ std::rotr(e, 18) ^ std::rotr(e, 41)) + ((e & f) ^ (~e & g)) +
                           kRoundConstants[i] + words[i];
    const uint64_t second = (std::rotr(a, 28) ^ std::rotr(a, 34) ^ std::rotr(a, 39)) + ((a & b) ^ (a & c) ^ (b & c));
    working = {first + second, a, b, c, d + first, e, f, g};
  }
  for (size_t i = 0; i < digest.size(); ++i) digest[i] += working[i];
}

void append_big_endian(std::string& out, uint64_t word) {
  for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(word >> shift);
}

}  // namespace

std::string sha512(std::string_view message) {
  static const auto kInitial = root_fractions<8>(2);
  std::string padded = std::string(message) + '\x80';
  padded.resize((padded.size() + 16 + 127) / 128 * 128 - 8);
  append_big_endian(padded, message.size() * 8);
  std::array<uint64_t, 8> digest = kInitial;
  for (size_t offset = 0; offset < padded.size(); offset += 128) absorb(digest, padded.data() + offset);
  std::string bytes;
  for (const uint64_t word : digest) append_big_endian(bytes, word);
  return bytes;
}

}  // namespace eml::rt
