/* The program's commands. Each logs its own errors, and returns the exit status. */
#ifndef APP_COMMANDS_H
#define APP_COMMANDS_H

#include "project/project.h"

int command_play(project *game, const options *flags);
int command_sim(project *game, const options *flags);
int command_export(project *game, const options *flags);
int command_new(const options *flags);
int command_replay(const options *flags);
int command_keygen(const options *flags);
int command_token(const options *flags);

#endif
