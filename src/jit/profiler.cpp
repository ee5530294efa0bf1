// `eml run --profile`. Code compiled for it notes each line as it starts, and a timer samples that note.
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>

#include "jit/jit.h"
#include "translate/translate.h"
#include "vm/core.h"

namespace eml::jit {
namespace {

constexpr suseconds_t kPeriodMicroseconds = 1000;
constexpr size_t kBuckets = 1 << 14;
constexpr size_t kRowsShown = 12;

// A signal handler cannot allocate, so samples go to a fixed table.
struct Bucket {
  uintptr_t line;
  uint64_t samples;
};
Bucket* buckets = nullptr;

void take_sample(int /*signal*/) {
  const uintptr_t line = vm::core.current_line;
  for (size_t tries = 0, i = line / 8 + line % 2; line != 0 && tries < kBuckets; ++tries, ++i) {
    Bucket& bucket = buckets[i % kBuckets];
    if (bucket.line != line && bucket.line != 0) continue;
    bucket = {line, bucket.samples + 1};
    return;
  }
}

void set_timer(suseconds_t period) {
  const itimerval timer{{0, period}, {0, period}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

struct Tally {
  uint64_t all = 0;
  uint64_t interpreted = 0;
};
using Tallies = std::map<std::string, Tally>;

std::string table(std::string_view title, const Tallies& tallies, uint64_t total) {
  std::vector<std::pair<std::string, Tally>> rows(tallies.begin(), tallies.end());
  std::sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.second.all > b.second.all; });
  rows.resize(std::min(rows.size(), kRowsShown));
  std::string text = "\n   time  interpreted  " + std::string(title) + "\n";
  for (const auto& [label, tally] : rows) {
    std::array<char, 32> figures{};
    std::snprintf(figures.data(), figures.size(), "%6.1f%%  %10.1f%%  ",
                  100.0 * static_cast<double>(tally.all) / static_cast<double>(total),
                  100.0 * static_cast<double>(tally.interpreted) / static_cast<double>(total));
    text += figures.data() + label + "\n";
  }
  return text;
}

}  // namespace

void start_profile() {
  delete[] std::exchange(buckets, new Bucket[kBuckets]());
  vm::core.marks_lines = true;
  struct sigaction action{};
  action.sa_handler = take_sample;
  action.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  set_timer(kPeriodMicroseconds);
}

std::string finish_profile() {
  set_timer(0);
  Tallies functions;
  Tallies lines;
  Tally total;
  for (const Bucket& bucket : std::span(buckets, kBuckets)) {
    if (bucket.line == 0) continue;
    const auto* site = reinterpret_cast<const vm::LineSite*>(bucket.line & ~uintptr_t{1});
    const Source& source = site->code->program->source;
    std::string_view text = source.line_text(site->line);
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    for (Tally* tally : {&total, &functions[rt::join_pieces({site->code->qualified_name, "  ", source.name()})],
                         &lines[rt::join_pieces({source.name(), ":", site->line, "  ", text})]}) {
      tally->all += bucket.samples;
      if (bucket.line % 2 == 0) tally->interpreted += bucket.samples;
    }
  }
  if (total.all == 0) return "profile: the program ended before the first sample\n";
  return rt::join_pieces(
             {"profile: ", total.all, " samples, ", total.interpreted * 100 / total.all, "% interpreted\n"}) +
         table("function", functions, total.all) + table("line", lines, total.all);
}

}  // namespace eml::jit
