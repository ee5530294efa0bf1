#include "jit/compile.h"

#include <cstdio>
#include <tuple>

#include "jit/build/build.h"
#include "jit/passes/passes.h"
#include "jit/support/exits.h"
#include "jit/x64/backend.h"
#include "runtime/core/prelude.h"

namespace eml::jit {
namespace {

// The builder starts again when it finds that it has assumed too much of a loop or a handler.
constexpr int kMostAttempts = 12;
// Leaving machine code for an exception costs about as much as compiling this many instructions saves.
constexpr int64_t kInstructionsForException = 40;

std::string place_name(const vm::Code* code, uint32_t position) {
  return rt::join_pieces({code->qualified_name.as<rt::Str>(), " at ", position});
}

std::string title_of(const Unit& unit) {
  constexpr std::array kPlaces = {"call of ", "loop in ", "resumption of "};
  return kPlaces[static_cast<size_t>(unit.entry->place)] + place_name(unit.code, unit.entry->target);
}

void write_out(const std::string& text) { std::fputs(text.c_str(), stderr); }

void check_and_dump(Graph& graph, const Unit& unit, std::string_view pass, const Settings& settings) {
  const std::string problem = kChecksInvariants ? verify(graph) : "";
  if (settings.dump == pass || settings.dump == "all" || !problem.empty())
    write_out(rt::join_pieces({"== ", title_of(unit), ", after ", pass, "\n", print(graph)}));
  if (!problem.empty()) invariant_failed(problem.c_str(), __FILE__, __LINE__);
}

}  // namespace

bool can_dump(std::string_view name) { return name == "all" || name == "log" || name == "build" || is_pass(name); }

bool compile(vm::Code* code, vm::Entry* entry, Boldness boldness, const Settings& settings) {
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    auto unit = std::make_unique<Unit>(code, entry);
    Graph graph;
    if (!build_graph(graph, *unit, boldness)) continue;
    if (boldness.passes != 0 && unit->exceptions * kInstructionsForException > int64_t{boldness.passes} * unit->size) {
      if (settings.dump == "log") write_out("put off " + title_of(*unit) + ": it raises too often\n");
      return false;
    }
    check_and_dump(graph, *unit, "build", settings);
    optimize(graph, [&](std::string_view pass) { check_and_dump(graph, *unit, pass, settings); });
    if (!emit_machine_code(graph, *unit, settings.fails_guards)) return true;
    if (settings.dump == "log")
      write_out(rt::join_pieces({"compiled ", title_of(*unit), ": ", unit->size, " instructions\n"}));
    reserve_for_exits();
    unit->install();
    std::ignore = unit.release();  // its entry owns it now
    return true;
  }
  if (settings.dump == "log") write_out("gave up on " + place_name(code, entry->target) + "\n");
  return true;
}

void report_site(const char* event, const Site& site) noexcept {
  constexpr std::array kOccasions = {"", "raise", "revealed", "finalizer"};
  const char* cause =
      site.kind == Site::Kind::Check ? name_of(site.reason) : kOccasions[static_cast<size_t>(site.kind)];
  try {
    write_out(rt::join_pieces({event, " ", title_of(*site.unit), ": ", cause, " in ",
                               place_name(site.origin.frame->code, site.origin.position), ", line ",
                               vm::spans_of(site.origin.frame->code)[site.origin.position].line, "\n"}));
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace eml::jit
