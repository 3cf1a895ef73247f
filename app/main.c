/* The retick program: reads the command line and the project, and runs one command. */
#include "commands.h"
#include "log.h"
#include "output_file.h"
#include "process.h"

#include <dirent.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

/* A game needs no script, so nothing else would say why a Main.lua doesn't run. */
static void warn_of_script_in_other_case(const project *game) {
    DIR *files = opendir(game->files.root);
    if (!files) return;
    const bool has_script = faccessat(dirfd(files), "main.lua", F_OK, 0) == 0;
    for (const struct dirent *file; !has_script && (file = readdir(files));)
        if (strcasecmp(file->d_name, "main.lua") == 0)
            log_print("", RTK_LOG_WARNING, "%s won't run; rename it to main.lua, in lower case", file->d_name);
    closedir(files);
}

static int run_project(const options *flags, int (*run)(project *game, const options *flags)) {
    rtk_error error;
    process_catch_signals();
    project game;
    const bool is_open = project_open(&game, flags, &error);
    if (is_open) warn_of_script_in_other_case(&game);
    const int status = is_open ? run(&game, flags) : log_bad_input(&error);
    project_close(&game);
    return status;
}

int main(int count, char **arguments) {
    /* Whole lines, at once: several peers may share a terminal, and a pipe's reader may be waiting. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    options flags;
    rtk_error error;
    const bool is_parsed = options_parse(&flags, count, arguments, &error);
    if (flags.log_json) log_use_json();
    if (!is_parsed) return log_bad_input(&error);
    if (flags.help || flags.version) {
        if (flags.help) options_write_help(stdout);
        if (flags.version) printf("retick %s\n", rtk_version());
        return 0;
    }
    if (!output_files_check(&flags, &error)) return log_bad_input(&error);
    switch (flags.command) {
    case COMMAND_PLAY: return run_project(&flags, command_play);
    case COMMAND_SIM: return run_project(&flags, command_sim);
    case COMMAND_EXPORT: return run_project(&flags, command_export);
    case COMMAND_NEW: return command_new(&flags);
    case COMMAND_REPLAY: return command_replay(&flags);
    case COMMAND_KEYGEN: return command_keygen(&flags);
    case COMMAND_TOKEN: return command_token(&flags);
    }
    return EXIT_BAD_INPUT;
}
