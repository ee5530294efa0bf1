#include "tools/report/crystal.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/files.h"
#include "base/source.h"
#include "syntax/characters.h"

namespace eml::report {
namespace {

void write_with_sorted_keys(const Json& json, std::string& out) {
  if (!json.is_array() && !json.is_object()) {
    out += json.dump();
    return;
  }
  std::vector<const Json::Member*> members;
  for (const Json::Member& member : json.members()) members.push_back(&member);
  std::ranges::sort(members, {}, &Json::Member::first);
  out += json.is_array() ? '[' : '{';
  for (const Json::Member* member : members) {
    out += (member == members.front() ? "\"" : ",\"") + member->first + "\":";
    write_with_sorted_keys(member->second, out);
  }
  for (const Json& item : json.items()) {
    if (&item != json.items().data()) out += ',';
    write_with_sorted_keys(item, out);
  }
  out += json.is_array() ? ']' : '}';
}

}  // namespace

// FNV-1a over UTF-16 units. Cache files hold these keys, so nothing about it may change.
std::string crystal_key(const Json& logic) {
  std::string text;
  write_with_sorted_keys(logic, text);
  std::uint32_t hash = 0x811C9DC5;
  const auto step = [&](std::uint32_t unit) { hash = (hash ^ unit) * 0x01000193; };
  for (std::size_t at = 0; at < text.size();) {
    const auto [code, size] = character_at(text, at);
    if (code > 0xFFFF) step(0xD800 + ((code - 0x10000) >> 10));
    step(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    at += size;
  }
  std::array<char, 9> digits{};
  std::snprintf(digits.data(), digits.size(), "%08x", hash);
  return digits.data();
}

// The lock is on the folder, as saving replaces the file.
Descriptor CrystalCache::wait_for_turn(const std::string& path) {
  const std::string folder = directory_name(real_path(path));
  try {
    if (!path_exists(folder)) const AtomicFile makes_its_folders(path);
  } catch (const Failure&) {
    return Descriptor();  // Saving will say why.
  }
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (flock(lock.number(), LOCK_EX) != 0 && errno == EINTR) {
  }
  return lock;
}

CrystalCache CrystalCache::load(const std::string& path) {
  CrystalCache cache;
  if (!path_exists(path)) return cache;
  const Json file = Json::parse(Source(path, read_file(path)).text()).value_or(nullptr);
  if (!file["entries"].is_object()) throw Failure("the cache " + path + " is damaged; repair or delete it");
  for (const auto& [hash, count] : file["entries"].members()) {
    if (count.as_double() > 0 && cache.counts_.emplace(hash, count.as_double()).second) cache.order_.push_back(hash);
  }
  return cache;
}

void CrystalCache::save(const std::string& path) const {
  Json entries = Json::object();
  for (const std::string& hash : order_) entries.add(hash, counts_.at(hash));
  write_file(path, Json::object({{"version", 1}}).add("entries", std::move(entries)).dump(2));
}

bool CrystalCache::record(const std::string& hash) {
  if (counts_[hash]++ > 0) return true;
  order_.push_back(hash);
  return false;
}

}  // namespace eml::report
