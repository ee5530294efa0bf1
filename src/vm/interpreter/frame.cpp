// Finding the frames that programs can see.
#include "vm/interpreter/core.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

Frame* first_visible(Frame* const* link) {
  for (; *link != nullptr; link = &(*link)->caller) {
    if ((*link)->native_site != nullptr && (*link)->native_site->has_inlined_frames) reveal(*link);
    Frame* frame = *link;
    if (!frame->code->is_hidden && !position_of(frame)->has(Instruction::kOfConsumer)) return frame;
  }
  return nullptr;
}

}  // namespace

Frame* visible_frame() { return first_visible(&state.frame); }

Frame* visible_caller(Frame* frame) { return first_visible(&frame->caller); }

Instruction* position_of(const Frame* frame) {
  return frame->native_site != nullptr ? frame->native_site->position : frame->position;
}

void reveal(Frame* frame) {
  if (frame->native_site != nullptr) core.tier.reveal(frame);
  EML_ASSERT(frame->native_site == nullptr);
}

uint32_t line_of(const Frame* frame) {
  const Instruction* position = position_of(frame);
  const FrameObject* object = frame->object;
  if (object != nullptr && object->traced_line != 0 && core.is_monitored &&
      (object->is_starting || position->has(Instruction::kSilent)))
    return object->traced_line;
  return spans_of(frame->code)[frame->code->index_of(position)].line;
}

}  // namespace eml::vm
