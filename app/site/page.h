/* The part of a site that is the same for every game: Retick's page and its modules. */
#ifndef APP_SITE_PAGE_H
#define APP_SITE_PAGE_H

#include "site/site.h"

#include <limits.h>

/* Gives `path`, filled with the page's folder. Null when the page isn't built. */
const char *page_find(char path[PATH_MAX]);
bool site_add_page(site *self, rtk_error *error);

#endif
