#include "base/unicode/normalization.h"

#include <algorithm>
#include <vector>

namespace eml::unicode_database {
namespace {

// A Hangul syllable is numbered by its leading consonant, its vowel and its trailing consonant, if any.
constexpr char32_t kFirstSyllable = 0xAC00;
constexpr char32_t kFirstLead = 0x1100;
constexpr char32_t kFirstVowel = 0x1161;
constexpr char32_t kNoTrail = 0x11A7;
constexpr char32_t kLeads = 19;
constexpr char32_t kVowels = 21;
constexpr char32_t kTrails = 28;

bool is_syllable(char32_t code) { return code - kFirstSyllable < kLeads * kVowels * kTrails; }

void append_syllable(std::u32string& out, char32_t code) {
  const char32_t number = code - kFirstSyllable;
  out.push_back(kFirstLead + number / (kVowels * kTrails));
  out.push_back(kFirstVowel + number / kTrails % kVowels);
  if (number % kTrails != 0) out.push_back(kNoTrail + number % kTrails);
}

const Decomposition* find_decomposition(std::span<const Decomposition> entries, char32_t code) {
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [=](const Decomposition& entry) { return entry.code < code; });
  return found != entries.end() && found->code == code ? &*found : nullptr;
}

std::u32string_view parts_of(const Decomposition& entry) { return {tables()->pieces + entry.start, entry.length}; }

// Zero if there is none.
char32_t composite_of(char32_t first, char32_t second) {
  if (first - kFirstLead < kLeads && second - kFirstVowel < kVowels) {
    return kFirstSyllable + ((first - kFirstLead) * kVowels + second - kFirstVowel) * kTrails;
  }
  if (is_syllable(first) && (first - kFirstSyllable) % kTrails == 0 && second - kNoTrail - 1 < kTrails - 1)
    return first + second - kNoTrail;
  const std::span<const Composition> pairs = tables()->compositions;
  const auto found = std::partition_point(pairs.begin(), pairs.end(), [=](const Composition& pair) {
    return pair.first != first ? pair.first < first : pair.second < second;
  });
  return found != pairs.end() && found->first == first && found->second == second ? found->result : 0;
}

class Normalizer {
 public:
  Normalizer(Form form, const Version& version) : form_(form), version_(version) {}

  std::u32string run(std::u32string_view text) {
    out_.reserve(text.size());
    for (const char32_t code : text) append_decomposed(code);
    order_marks();
    if (form_ <= Form::Nfkc) compose();
    return std::move(out_);
  }

 private:
  // As in CPython, the version decides only what decomposes.
  const Record& record_of(char32_t code) const { return tables_.record_of(code, tables_.current); }

  void append_decomposed(char32_t code) {
    if ((tables_.record_of(code, version_).forms & (form_ == Form::Nfc || form_ == Form::Nfd ? kNotNfd : kNotNfkd)) ==
        0) {
      out_ += code;
      return;
    }
    if (is_syllable(code)) return append_syllable(out_, code);
    const Decomposition* entry =
        &version_ == &tables_.old ? find_decomposition(tables_.old_decompositions, code) : nullptr;
    if (entry == nullptr) entry = find_decomposition(tables_.decompositions, code);
    for (const char32_t part : parts_of(*entry)) append_decomposed(part);
  }

  void order_marks() {
    const auto is_before = [&](char32_t one, char32_t other) {
      return record_of(one).combining < record_of(other).combining;
    };
    const auto is_mark = [&](char32_t code) { return record_of(code).combining != 0; };
    for (auto start = out_.begin(); (start = std::find_if(start, out_.end(), is_mark)) != out_.end();) {
      const auto stop = std::find_if_not(start, out_.end(), is_mark);
      if (!std::is_sorted(start, stop, is_before)) {
        std::vector<uint64_t> keys;  // class, then place, then code point
        for (auto mark = start; mark != stop; ++mark)
          keys.push_back(uint64_t{record_of(*mark).combining} << 56 | keys.size() << 24 | *mark);
        std::sort(keys.begin(), keys.end());
        std::transform(keys.begin(), keys.end(), start,
                       [](uint64_t key) { return static_cast<char32_t>(key & 0xFFFFFF); });
      }
      start = stop;
    }
  }

  void compose() {
    size_t kept = 0;
    size_t starter = SIZE_MAX;
    uint8_t last_combining = 0;
    for (const char32_t code : out_) {
      const Record& record = record_of(code);
      const bool is_unblocked = starter != SIZE_MAX && (kept == starter + 1 || last_combining < record.combining);
      if (const char32_t composite =
              is_unblocked && (record.forms & kJoinsPrevious) != 0 ? composite_of(out_[starter], code) : 0) {
        out_[starter] = composite;
        continue;
      }
      if (record.combining == 0) starter = kept;
      last_combining = record.combining;
      out_[kept++] = code;
    }
    out_.resize(kept);
  }

  const Tables& tables_ = *tables();
  Form form_;
  const Version& version_;
  std::u32string out_;
};

}  // namespace

std::string_view decompose_once(char32_t code, std::u32string& parts) {
  const Decomposition* entry = find_decomposition(tables()->decompositions, code);
  if (is_syllable(code)) append_syllable(parts, code);
  if (entry == nullptr) return {};
  parts += parts_of(*entry);
  return tables()->words[entry->tag];
}

std::u32string normalize(std::u32string_view text, Form form, const Version& version) {
  return Normalizer(form, version).run(text);
}

}  // namespace eml::unicode_database
