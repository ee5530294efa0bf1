#pragma once

#include "jit/slots.h"

namespace eml::jit {

// A jump whose target has not been compiled yet.
struct Edge {
  Label label;
  Picture picture;
};
using Edges = std::vector<Edge>;

// Emits the code where paths part and meet, and where they leave for the interpreter.
class Paths : public Slots {
 public:
  Paths(asmjit::CodeHolder& code, Unit& unit) : Slots(code), unit_(unit) {}

 protected:
  using IsLive = FunctionRef<bool(int32_t slot)>;

  // A label to jump to from exactly here.
  Label edge_into(Edges& edges);
  // Ends this path. The jump is emitted only if something else turns out to come next.
  void continue_in(Edges& edges);
  // Goes on from where all of them meet.
  void resume(Edges edges, IsLive is_live);
  // Emits whatever makes the slots as `target` has them.
  void conform(const Picture& target);
  // Drops a dead slot, if that takes no code.
  static void prune(Picture& picture, int32_t slot);

  Label exit_to(Exit exit);
  void emit_exits();

  Unit& unit_;
  bool reachable_ = true;

 private:
  void emit_waiting_jump();
  static Picture merge(const Edges& edges, IsLive is_live);
  void conform_forms(const Picture& target);
  void conform_places(const Picture& target);
  void shuffle_registers(const Picture& target);

  Label waiting_jump_;
  std::vector<Label> exit_labels_;
};

}  // namespace eml::jit
