// A process's command line.
#pragma once

#include "winapi-stubs/core/call.h"
#include "winapi-stubs/kernel32/command_line_syntax.h"

// In UTF-8, lasting as long as the process.
const char *command_line_of(Process *process);
// The same in guest memory, at the same address each time.
Ptr command_line_in_guest(Call *call, bool wide);
