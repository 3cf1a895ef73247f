/* Clients' figures for people, on standard error, where they don't mix with a script's `print`. */
#ifndef APP_SUMMARY_H
#define APP_SUMMARY_H

#include <retick/stats.h>

void summary_write_line(const rtk_client_stats *stats);
void summary_write_heading(void);
/* Also adds the client's causes to `totals`, for the line below the table. */
void summary_write_row(const rtk_client_stats *stats, uint64_t totals[RTK_MAX_CAUSES]);
void summary_write_causes(const uint64_t totals[RTK_MAX_CAUSES]);

#endif
