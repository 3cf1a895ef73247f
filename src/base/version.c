/* The release's number. */
#include "retick/base.h"

const char *rtk_version(void) { return RETICK_VERSION; }
