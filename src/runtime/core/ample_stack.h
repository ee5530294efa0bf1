#pragma once

namespace eml::rt {

// For recursion that cannot raise: whether it may go deeper, and still leave room to run the program's code.
bool has_ample_stack();

}  // namespace eml::rt
