/* Keeps a reader that stops reading from stopping the game. Standard output and standard error each get a bounded
 * queue of whole lines, which a thread writes out. Lines that find their queue full are counted and dropped. */
#ifndef APP_HOSTING_OUTLET_H
#define APP_HOSTING_OUTLET_H

#include <stdint.h>

/* From now on no write to `stdout` or `stderr` waits. One that goes to a file stays as it is, so a crash loses none of
 * it; so does one whose thread can't be started. */
void outlets_open(void);
/* Logs how many lines were lost, at most every few seconds and when the log has room. Call it in each frame. */
void outlets_tell_losses(void);
/* Waits until all is written, or the reader has taken nothing for 2 s. */
void outlets_wait(void);
/* The same, and then logs the last losses, among them what still waits. */
void outlets_finish(void);
uint64_t outlets_lost_lines(void);

#endif
