/* Reads what the examples print about their matches. */
#ifndef TESTS_EXAMPLES_OUTPUT_H
#define TESTS_EXAMPLES_OUTPUT_H

#include "support/program.h"

#include <stdio.h>
#include <string.h>

/* The number after `label` on a client's line. */
static inline double client_figure(const program *run, unsigned client, const char *label) {
    char opening[32];
    (void)snprintf(opening, sizeof opening, "client %u: ", client);
    const char *line = strstr(run->out, opening);
    assert_non_null(line);
    const char *figure = strstr(line, label);
    assert_non_null(figure);
    return strtod(figure + strlen(label), NULL);
}

/* Players who jostle must be corrected sometimes, or the match shows nothing; but seldom, and not far. */
static inline void assert_played_well(const program *run, unsigned clients) {
    assert_contains(run->out, "rollback check: passed");
    assert_contains(run->out, "match: converged\n");
    for (unsigned client = 1; client <= clients; client++) {
        assert_near(client_figure(run, client, "RTT "), 150, 15);
        assert_between(client_figure(run, client, "rollbacks "), 1, 0.25 * client_figure(run, client, "snapshots "));
        assert_at_most(client_figure(run, client, "largest correction "), 0.75);
    }
}

#endif
