// What `peprof record` says when a run has ended.
#pragma once

#include "profile/profile.h"
#include "report/text/text.h"

// Why a run did not end with the program's exit, and where each of its threads was.
void print_ending(Printer *printer, const Profile *profile);

// What building with -pg cost, if the program was.
void print_pg_note(Printer *printer, const Profile *profile);

// The commands to type next. gmon is NULL if none was written.
void print_next_steps(Printer *printer, const Profile *profile, const char *program,
                      const char *output, const char *gmon);
