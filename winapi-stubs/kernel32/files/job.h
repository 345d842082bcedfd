// Job objects: groups of processes that can be counted and ended together.
#pragma once

#include "winapi-stubs/core/process.h"

// False with the last error set.
bool job_assign(Call *call, Handle job, Process *process);

// Puts a new child into its parent's jobs.
void jobs_inherit(Process *child, Process *parent);

// Ends the processes of jobs that asked for this once their last handle was closed.
void jobs_end_orphans(Call *call);
