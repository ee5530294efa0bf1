#include "jit/support/unit.h"

#include <algorithm>

#include "jit/feedback/profile.h"
#include "jit/support/executable.h"
#include "jit/support/exits.h"
#include "jit/tiering.h"
#include "vm/interpreter/thread_state.h"

namespace eml::jit {
namespace {

int holds = 0;
size_t unit_count = 0;

std::vector<Unit*>& retired_units() {
  static auto* const units = new std::vector<Unit*>;
  return *units;
}

// `visit` is given the link that leads to the frame.
template <class Visit>
void for_each_native_frame(Visit visit) {
  for (vm::ThreadState* thread : vm::ThreadState::all()) {
    for (vm::Frame** link = &thread->innermost_frame(); *link != nullptr; link = &(*link)->caller) {
      if ((*link)->native_site != nullptr) visit(*link, static_cast<const Site*>((*link)->native_site)->unit);
    }
  }
}

}  // namespace

Unit::Unit(vm::Code* code, vm::Entry* entry) : code(code), entry(entry), is_call(entry == &code->entry) {
  ++unit_count;
}

Unit::~Unit() {
  --unit_count;
  stop_watching();
  free_executable(machine_code);
}

void Unit::depend_on(rt::Watchpoint& watchpoint) {
  if (std::find(watched_.begin(), watched_.end(), &watchpoint) == watched_.end()) watched_.push_back(&watchpoint);
}

void Unit::install() {
  // Retiring must not fail.
  retired_units().reserve(std::bit_ceil(unit_count));
  memory_.set(machine_code.size() + sites.size() * sizeof(Site) + descriptions.capacity() * sizeof(Description) +
              assignments.capacity() * sizeof(Assignment));
  is_watching_ = true;
  for (rt::Watchpoint* watchpoint : watched_) watchpoint->add(this);
  entry->native = this;
  if (is_call) code->call_target = machine_code.data();
}

void Unit::retire() {
  if (std::exchange(is_retired_, true)) return;
  entry->native = entry->resumption = nullptr;
  start_waiting(code, *entry);
  if (is_call) code->call_target = nullptr;
  retired_units().push_back(this);
}

void Unit::stop_watching() {
  if (!std::exchange(is_watching_, false)) return;
  for (rt::Watchpoint* watchpoint : watched_) watchpoint->remove(this);
}

void Unit::forget(rt::Watchpoint& watchpoint) noexcept { std::erase(watched_, &watchpoint); }

void Unit::on_broken() noexcept {
  stop_watching();
  retire();
  show_releasing_frame();
  for_each_native_frame([&](vm::Frame*& link, const Unit* unit) {
    if (unit == this) reveal_at(link);
  });
}

void sweep_units() {
  std::vector<Unit*>& units = retired_units();
  if (units.empty() || holds != 0) return;
  const HoldUnits hold;
  for_each_native_frame([](vm::Frame* /*frame*/, Unit* unit) { ++unit->pins; });
  for (size_t i = units.size(); i-- > 0;) {
    Unit* unit = units[i];
    if (unit->pins != 0) continue;
    units.erase(units.begin() + static_cast<ptrdiff_t>(i));
    delete unit;
  }
  for_each_native_frame([](vm::Frame* /*frame*/, Unit* unit) { --unit->pins; });
}

HoldUnits::HoldUnits() { ++holds; }
HoldUnits::~HoldUnits() { --holds; }

}  // namespace eml::jit
