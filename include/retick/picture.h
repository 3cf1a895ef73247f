/* How well a client's picture matches what happened on the server. The simulator measures it; see rtk_sim_picture. */
#ifndef RETICK_PICTURE_H
#define RETICK_PICTURE_H

#include "retick/event.h"

typedef enum rtk_picture_group {
    RTK_PICTURE_AVATAR,  ///< The client's own.
    RTK_PICTURE_PLAYERS, ///< The other players' avatars.
    RTK_PICTURE_BODIES,  ///< Every other networked entity that has a place.
    RTK_PICTURE_GROUPS
} rtk_picture_group;

/// What can be wrong with one body in one frame. Its true path is that of about 0.75 s around the frame, so being drawn
/// a little in the past is no flaw. A rider's path is taken relative to what carries it.
typedef enum rtk_flaw {
    RTK_FLAW_OFF_PATH,      ///< Metres from the nearest point of its true path.
    RTK_FLAW_TOO_FAST,      ///< Metres a second above its highest speed on that path.
    RTK_FLAW_TOO_SLOW,      ///< Metres a second below its lowest.
    RTK_FLAW_SPIN_TOO_FAST, ///< The same two in radians a second.
    RTK_FLAW_SPIN_TOO_SLOW,
    RTK_FLAW_INSIDE, ///< Metres further inside another body than it ever was; 0 up to 0.1.
    RTK_FLAW_FROZEN  ///< Seconds for which it has stood in mid-air, where it never rested.
} rtk_flaw;

/// Every flaw is below this, those of later releases too.
enum { RTK_MAX_FLAWS = 12 };

/// What the client was doing with a body when it drew it wrongly.
typedef enum rtk_flaw_cause {
    RTK_FLAW_CAUSE_MISPREDICTION,   ///< It predicted what didn't happen, and hadn't yet heard so.
    RTK_FLAW_CAUSE_CORRECTION,      ///< It was fading out a rollback's correction.
    RTK_FLAW_CAUSE_VIEW_CHANGE,     ///< The body was on its way between the past and the present.
    RTK_FLAW_CAUSE_LATE_SNAPSHOTS,  ///< It had nothing new enough, or was making up for that.
    RTK_FLAW_CAUSE_FULL_SET,        ///< The predicted set was full, and the body wasn't in it.
    RTK_FLAW_CAUSE_DIFFERENT_TIMES, ///< It drew one of two bodies in the present, and the other in the past.
    RTK_FLAW_CAUSE_FORECAST,        ///< The forecast view's guess was off.
    RTK_FLAW_CAUSE_INTERPOLATION    ///< The way from one snapshot to the next isn't the way that the body took.
} rtk_flaw_cause;

/// "avatar", "players" or "bodies"; null past the last.
RTK_API const char *rtk_picture_group_name(rtk_picture_group group);
/// "off_path", "too_fast" and so on; null past the last.
RTK_API const char *rtk_flaw_name(rtk_flaw flaw);
/// "m", "m/s", "rad/s" or "s"; null past the last.
RTK_API const char *rtk_flaw_unit(rtk_flaw flaw);
/// "misprediction", "view_change" and so on; null past the last.
RTK_API const char *rtk_flaw_cause_name(rtk_flaw_cause cause);

/// One flaw in one group. A frame counts once for each body that moves in it or is out of place. For RTK_FLAW_INSIDE
/// an avatar counts at rest too.
typedef struct rtk_flaw_figures {
    uint64_t frames;
    uint64_t visible_frames; ///< Those over 0.1 m, 1 m/s or 1 rad/s, or frozen at all.
    float p99, max;
} rtk_flaw_figures;

/// One connection's figures, from 2 s after it began.
typedef struct rtk_picture {
    uint32_t size;
    uint64_t frames;    ///< That the client drew, and that have been judged.
    uint64_t full_sets; ///< Snapshots whose predicted set had no room for a body that belonged in it.
    rtk_flaw_figures flaws[RTK_PICTURE_GROUPS][RTK_MAX_FLAWS];
} rtk_picture;

/// One of the worst moments of a picture.
typedef struct rtk_flaw_moment {
    uint32_t size;
    rtk_picture_group group;
    rtk_flaw flaw;
    rtk_flaw_cause cause;
    float amount;  ///< In the flaw's unit.
    rtk_tick tick; ///< The client's, in that frame.
    uint32_t network_id;
    rtk_client_id owner;
    uint32_t other_network_id; ///< Of what it was inside, or what carried it; 0 for none, or one that isn't networked.
    char entity[RTK_MAX_NAME + 1], other[RTK_MAX_NAME + 1]; ///< Their names.
} rtk_flaw_moment;

#endif
