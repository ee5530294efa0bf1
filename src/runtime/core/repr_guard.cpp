// A flag in the container spares most guards a search through the others of their thread.
#include "runtime/core/native.h"

namespace eml::rt {
namespace {

constexpr uint8_t kInRepr = 128;  // a bit of Object::flags

constinit thread_local const ReprGuard* innermost = nullptr;
// A guest can outlast the flag, so while there is one, a clear flag proves nothing.
constinit size_t guests = 0;

}  // namespace

ReprGuard::ReprGuard(Value container) : container_(container.object()), outer_(std::exchange(innermost, this)) {
  const bool is_flagged = (container_->flags & kInRepr) != 0;
  for (const ReprGuard* guard = is_flagged || guests != 0 ? outer_ : nullptr; guard != nullptr; guard = guard->outer_) {
    if (guard->container_ != container_) continue;
    role_ = Role::Repeat;
    return;
  }
  if (is_flagged) {
    role_ = Role::Guest;
    ++guests;
  }
  container_->flags |= kInRepr;
}

ReprGuard::~ReprGuard() {
  innermost = outer_;
  if (role_ == Role::First) container_->flags &= ~kInRepr;
  if (role_ == Role::Guest) --guests;
}

}  // namespace eml::rt
