// peprof's subcommands. Each takes the words after its name, up to a NULL, and returns the exit
// status.
#pragma once

int command_record(char **words);
int command_check(char **words);
int command_gprof(char **words);
int command_report(char **words);
int command_annotate(char **words);
int command_diff(char **words);
int command_merge(char **words);
int command_export(char **words);
