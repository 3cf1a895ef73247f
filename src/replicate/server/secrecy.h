/* The one door through which whatever names an entity reaches a client. Its visibility decides which entities the
 * client holds; this keeps the others out of everything else that it is told.
 *
 * An entity is *concealed* when a room or the game's rule hides it, and *hidden* when it is concealed or merely far. */
#ifndef REPLICATE_SERVER_SECRECY_H
#define REPLICATE_SERVER_SECRECY_H

#include "replicate/server/capture_log.h"
#include "world/redact.h"

struct visibility;

/* For refs, as of the visibility's last update. */
ref_filter secrecy_filter(const struct visibility *interest);

/* As of now, also between captures, and for an entity that is gone. It may ask the game's rule. */
bool secrecy_conceals(const struct visibility *interest, const entity *subject);
/* Whether the client gets the effects of this source, which may be gone. */
bool secrecy_hears(const struct visibility *interest, const entity *source);
/* Whether the client had the entity in the snapshot of one of two ticks. It asks the game nothing. */
bool secrecy_showed(const struct visibility *interest, const entity *subject, rtk_tick one, rtk_tick other);

/* Redacts a member of the predicted set. Its input becomes neutral if that is a concealed player's. */
void secrecy_redact_member(const struct visibility *interest, record *state);
/* Whether that may ask the game's rule. */
bool secrecy_member_needs_rule(const struct visibility *interest, const entity *member);
/* Shared details as this client gets them. `to` has the room of `from`. */
void secrecy_redact_details(const struct visibility *interest, const details *from, const ref_filter *filter,
                            details *to);
/* Whether details that the client may hold, from snapshots up to `sent`, would now be redacted in another way. They
 * can then be no baseline, so the entity must be sent whole. */
bool secrecy_outdates(const struct visibility *interest, uint32_t ordinal, snapshot_number sent);

#endif
