// The input is a subject of up to eight bytes, then a pattern's code with a byte for each word. Malformed code must be
// refused, and a search with all its shortcuts must find what trying each place finds.
#include "library/text/regex/matcher.h"
#include "runtime_checks.h"

namespace eml::rt::regex {
namespace {

constexpr size_t kSubjectSize = 8;
constexpr size_t kGroups = 3;
constexpr size_t kMostWords = 64;

// Rounds that are required multiply when nested, even if they match nothing.
bool is_affordable(const Program& program) {
  uint64_t rounds = 1;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.step == Step::EndRound)
      rounds = std::min<uint64_t>(rounds * (uint64_t{instruction.least} + 2), 1000);
  }
  return rounds <= 16;
}

void check(const Program& program, const Text& subject) {
  Matcher searcher(program, subject, subject.length());
  const bool is_found = *searcher.find(Matcher::Goal::Search, 0, false);
  Matcher trier(program, subject, subject.length());
  size_t start = 0;
  while (start <= subject.length() && !*trier.find(Matcher::Goal::Prefix, start, false)) ++start;
  require(is_found == (start <= subject.length()), "a search finds a match if there is one");
  if (!is_found) return;
  require(may_match_at(program, subject, start, subject.length()), "the first character allows the match");
  require(std::equal(trier.slots(), trier.slots() + program.last_group_slot + 1, searcher.slots()), "it is the first");
}

}  // namespace
}  // namespace eml::rt::regex

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  using namespace eml::rt::regex;
  // An Info block could promise things that are not so.
  if (size <= kSubjectSize || size > kSubjectSize + kMostWords ||
      static_cast<Opcode>(data[kSubjectSize]) == Opcode::Info)
    return 0;
  std::vector<uint32_t> code(data + kSubjectSize, data + size);
  std::replace(code.begin(), code.end(), uint32_t{255}, kUnbounded);
  code.push_back(static_cast<uint32_t>(Opcode::Success));
  Result<std::unique_ptr<Program>> program = translate(code, kGroups);
  require(program.ok() != static_cast<bool>(take_exception()), "an exception comes with failure alone");
  if (program.ok() && is_affordable(**program)) check(**program, Text(text_of_input(data, kSubjectSize).get()));
  return 0;
}
