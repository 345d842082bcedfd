// The console of conio.h, which does not pass through stdin and stdout.
#pragma once

#include "winapi-stubs/crt/stdio/stream.h"

bool console_put_text(Call *call, Units text);
// CRT_EOF if there is no more input.
int console_get_unit(Call *call, bool wide);
bool console_unget_unit(Call *call, unsigned unit);
