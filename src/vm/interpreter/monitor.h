#pragma once

#include "vm/interpreter/core.h"

// sys.settrace and sys.setprofile. While any thread has such a function, the interpreter sends every instruction
// through here, and machine code is not entered. Otherwise they cost nothing.
namespace eml::vm {

// Sets a ThreadSettings' trace or profile function. An absent one turns it off.
void set_monitor(Value& slot, Value function);

enum class Monitored : uint8_t { Proceed, Done, Raise };
// Before an instruction runs. It is Done if it was a call that the profile function had to hear the end of.
Monitored monitor_instruction(Frame* frame, Instruction* instruction) noexcept;

// On failure, each of these leaves its own exception pending.
Status monitor_resume(Frame* frame);
Status monitor_leave(Frame* frame, Value result);
// The pending exception has reached the frame, and is leaving it.
void monitor_exception(Frame* frame) noexcept;
void monitor_unwind(Frame* frame) noexcept;

// In interpreter.cpp: makes the dispatch follow core.is_monitored.
void refresh_dispatch();

}  // namespace eml::vm
