// `eml run --profile`. Code compiled for it notes each line as it starts, and a timer samples that note.
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>

#include "base/text.h"
#include "jit/jit.h"
#include "jit/support/unit.h"
#include "runtime/core/sampling.h"
#include "runtime/strings/str.h"
#include "vm/interpreter/core.h"
#include "vm/interpreter/frame.h"
#include "vm/interpreter/tracing.h"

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

// The samples whose stack is still to be looked at, and the line of the first.
uint64_t waiting_samples = 0;
volatile uintptr_t waiting_line = 0;
std::map<std::string, uint64_t>* stacks = nullptr;

const vm::LineSite& site_of(uintptr_t line) { return vm::line_site(line / 2 - 1); }

std::string frame_label(const std::string& function, const std::string& file) {
  size_t slash = file.rfind('/');
  // Every package has files of these names.
  if (slash != std::string::npos && slash > 0 && file.compare(slash + 1, 2, "__") == 0)
    slash = file.rfind('/', slash - 1);
  return replaced(replaced(function + " (" + file.substr(slash + 1) + ")", ';', ":"), '\n', " ");
}

struct StackEntry {
  std::string label;
  bool is_marked;  // its lines are noted as they start
};

// Innermost first. It leaves machine code undisturbed.
std::vector<StackEntry> current_stack() {
  std::vector<StackEntry> entries;
  const auto add = [&](const vm::Code* code) {
    if (code->is_hidden) return;
    entries.push_back(
        {frame_label(rt::to_utf8(code->qualified_name.as<rt::Str>()), rt::to_utf8(code->filename.as<rt::Str>())),
         code->is_observed});
  };
  for (const vm::Frame* frame = rt::state.frame; frame != nullptr; frame = frame->caller) {
    if (frame->native_site != nullptr && frame->native_site->has_inlined_frames) {
      const InlineFrame* inlined = static_cast<const Site*>(frame->native_site)->at.frame;
      for (; inlined->caller != nullptr; inlined = inlined->caller) add(inlined->code);
    }
    add(frame->code);
  }
  return entries;
}

void sample_stack() {
  const uintptr_t line = waiting_line;
  const uint64_t samples = __atomic_exchange_n(&waiting_samples, 0, __ATOMIC_RELAXED);
  if (samples == 0 || line == 0) return;
  std::vector<StackEntry> entries = current_stack();
  // Since the timer fired, the function that it caught may have returned or made a call.
  const std::string caught = frame_label(site_of(line).function, site_of(line).file);
  const auto found = std::ranges::find(entries, caught, &StackEntry::label);
  if (found == entries.end()) {
    entries.insert(entries.begin(), {caught, true});
  } else if (std::any_of(entries.begin(), found, [](const StackEntry& entry) { return entry.is_marked; })) {
    entries.erase(entries.begin(), found);
  }
  std::string stack;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry)
    append(stack, stack.empty() ? "" : ";", entry->label);
  (*stacks)[stack] += samples;
}

void take_sample(int /*signal*/) {
  const uintptr_t line = vm::core.current_line;
  if (stacks != nullptr && line != 0) {
    if (__atomic_fetch_add(&waiting_samples, 1, __ATOMIC_RELAXED) == 0) waiting_line = line;
    rt::request(rt::kSampleRequest);
  }
  for (size_t tries = 0, i = line; line != 0 && tries < kBuckets; ++tries, ++i) {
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

void start_profile(bool with_stacks) {
  delete std::exchange(stacks, with_stacks ? new std::map<std::string, uint64_t> : nullptr);
  rt::stack_sampler = sample_stack;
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
  sample_stack();
  Tallies functions;
  Tallies lines;
  Tally total;
  for (const Bucket& bucket : std::span(buckets, kBuckets)) {
    if (bucket.line == 0) continue;
    const vm::LineSite& site = site_of(bucket.line);
    for (Tally* tally : {&total, &functions[site.function + "  " + site.file],
                         &lines[rt::join_pieces({site.file, ":", site.line, "  ", site.text})]}) {
      tally->all += bucket.samples;
      if (bucket.line % 2 == 0) tally->interpreted += bucket.samples;
    }
  }
  if (total.all == 0) return "profile: the program ended before the first sample\n";
  return rt::join_pieces(
             {"profile: ", total.all, " samples, ", total.interpreted * 100 / total.all, "% interpreted\n"}) +
         table("function", functions, total.all) + table("line", lines, total.all);
}

std::string folded_stacks() {
  std::string text;
  for (const auto& [stack, samples] : *stacks) append(text, stack, ' ', std::to_string(samples), '\n');
  return text;
}

}  // namespace eml::jit
