#include "runtime/core/watchpoint.h"

#include <algorithm>
#include <utility>

namespace eml::rt {

void Watchpoint::add(Watcher* watcher) {
  // The list must not be left empty if memory runs out.
  if (watchers_) {
    watchers_->push_back(watcher);
  } else {
    watchers_ = new std::vector<Watcher*>{watcher};
  }
}

void Watchpoint::remove(Watcher* watcher) {
  if (!watchers_) return;
  // Watchers tend to leave in the reverse order of their coming.
  const auto found = std::find(watchers_->rbegin(), watchers_->rend(), watcher);
  if (found == watchers_->rend()) return;
  std::swap(*found, watchers_->back());
  take_last();
}

Watcher* Watchpoint::take_last() {
  Watcher* last = watchers_->back();
  watchers_->pop_back();
  if (watchers_->empty()) delete std::exchange(watchers_, nullptr);
  return last;
}

// The list stays in place while it drains, so a watcher that another one destroys can still remove itself.
void Watchpoint::tell_watchers() {
  while (watchers_) {
    Watcher* watcher = take_last();
    watcher->forget(*this);
    watcher->on_broken();
  }
}

}  // namespace eml::rt
