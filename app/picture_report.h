/* The figures of the clients' pictures in `retick sim`, as JSON and as a table. */
#ifndef APP_PICTURE_REPORT_H
#define APP_PICTURE_REPORT_H

#include <retick/sim.h>

#include <jansson.h>

/* A client's `picture`. Null when memory runs out. */
json_t *picture_report(const rtk_sim *sim, rtk_client_id client, const rtk_picture *picture);
/* Of the report's `clients`: the worst figures and moments of any, on standard error. */
void picture_write_table(const json_t *clients);

#endif
