// What Windows says of its error codes.
#pragma once

#include <stdint.h>

// The text for a Win32 error or an HRESULT, without a line end; NULL if it is not known.
const char *error_message(uint32_t code);
