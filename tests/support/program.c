/* Runs real programs from a test, in a scratch folder that is the working directory meanwhile. */
#include "support/program.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The wait is long because it only bounds a failure, on a machine that may be busy. */
enum { MAX_PROGRAMS = 256, MAX_ARGUMENTS = 64, POLL_MICROSECONDS = 5000, MAX_POLLS = 300 * 200 };

static char scratch[PATH_MAX];
static program programs[MAX_PROGRAMS];
static unsigned program_count;

int scratch_setup(void **state) {
    (void)state;
    const char *parent = getenv("TMPDIR");
    (void)snprintf(scratch, sizeof scratch, "%s/retick-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int scratch_teardown(void **state) {
    (void)state;
    while (program_count > 0) {
        program *self = &programs[--program_count];
        if (self->pid > 0 && kill(self->pid, SIGKILL) == 0) waitpid(self->pid, NULL, 0);
        free(self->out);
        free(self->err);
    }
    return chdir("/") || nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void scratch_write_bytes(const char *name, const void *bytes, size_t size) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s", name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void scratch_write(const char *name, const char *text) { scratch_write_bytes(name, text, strlen(text)); }

char *scratch_read(const char *name) {
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    struct stat status;
    assert_int_equal(fstat(fileno(file), &status), 0);
    char *text = calloc((size_t)status.st_size + 1, 1);
    assert_non_null(text);
    assert_int_equal(fread(text, 1, (size_t)status.st_size, file), status.st_size);
    (void)fclose(file);
    return text;
}

void scratch_link(const char *source_path, const char *name) {
    char target[PATH_MAX];
    (void)snprintf(target, sizeof target, "%s/%s", RETICK_SOURCE_DIR, source_path);
    assert_int_equal(symlink(target, name), 0);
}

typedef struct stream_name {
    char text[32];
} stream_name;

static stream_name name_stream(const program *self, int descriptor) {
    stream_name name;
    (void)snprintf(name.text, sizeof name.text, ".stream-%u-%d", self->number, descriptor);
    return name;
}

program *program_start(const char *path, const char *format, ...) {
    char line[4096], *arguments[MAX_ARGUMENTS] = {(char *)path}, *rest;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(line, sizeof line, format, values);
    va_end(values);
    size_t count = 1;
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        assert_true(count < MAX_ARGUMENTS - 1);
        arguments[count++] = word;
    }

    assert_true(program_count < MAX_PROGRAMS);
    program *self = &programs[program_count];
    *self = (program){.number = program_count++};
    const int out = open(name_stream(self, STDOUT_FILENO).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const int err = open(name_stream(self, STDERR_FILENO).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_true(out >= 0 && err >= 0);
    self->pid = fork();
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execv(path, arguments);
        _exit(127);
    }
    close(out);
    close(err);
    return self;
}

static void poll_end(program *self) {
    int status;
    if (self->pid == 0 || waitpid(self->pid, &status, WNOHANG) != self->pid) return;
    self->pid = 0;
    self->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void read_streams(program *self) {
    free(self->out);
    free(self->err);
    self->out = scratch_read(name_stream(self, STDOUT_FILENO).text);
    self->err = scratch_read(name_stream(self, STDERR_FILENO).text);
}

static void show_streams(const program *self) {
    (void)fprintf(stderr, "--- standard output\n%.4000s--- standard error\n%.8000s---\n", self->out, self->err);
}

const char *program_wait_for(program *self, const char *text) {
    for (unsigned poll = 0; poll < MAX_POLLS; poll++) {
        poll_end(self);
        read_streams(self);
        const char *found = strstr(self->out, text);
        if (!found) found = strstr(self->err, text);
        if (found) return found + strlen(text);
        if (self->pid == 0) break;
        usleep(POLL_MICROSECONDS);
    }
    show_streams(self);
    fail_msg("the program never wrote \"%s\"", text);
    return "";
}

program *program_finish(program *self, int status) {
    for (unsigned poll = 0; poll_end(self), self->pid != 0 && poll < MAX_POLLS; poll++) usleep(POLL_MICROSECONDS);
    read_streams(self);
    const bool reported = strstr(self->err, "Sanitizer") || strstr(self->err, ": runtime error: ");
    if (self->pid == 0 && self->status == status && !reported) return self;
    show_streams(self);
    if (self->pid != 0) fail_msg("the program didn't end");
    fail_msg("the program should end cleanly with status %d; its status is %d", status, self->status);
    return self;
}

program *program_stop(program *self) {
    if (self->pid > 0) kill(self->pid, SIGTERM);
    return program_finish(self, 0);
}

unsigned retick_port(program *server) {
    const char *port = strstr(program_wait_for(server, "listening on "), ", port ");
    assert_non_null(port);
    return (unsigned)strtoul(port + strlen(", port "), NULL, 10);
}

unsigned free_udp_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_DGRAM, 0);
    assert_true(probe >= 0);
    assert_int_equal(bind(probe, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(probe, (struct sockaddr *)&address, &size), 0);
    close(probe);
    return ntohs(address.sin_port);
}

unsigned count_occurrences(const char *text, const char *part) {
    unsigned count = 0;
    for (; (text = strstr(text, part)); text += strlen(part)) count++;
    return count;
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line) {
    if ((strstr(text, part) != NULL) == expected) return;
    (void)fprintf(stderr, "\"%s\" is %s:\n%.4000s\n", part, expected ? "missing from" : "in", text);
    _fail(file, line);
}
