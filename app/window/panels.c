/* What the window itself writes over the game: its keys, the state of the link, and the network's figures. */
#include "window/panels.h"

#include "text.h"

#include <retick/stats.h>

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

static const uint32_t BACKGROUND = 0x141a24d0, BRIGHT = 0xffffffff, DIM = 0xb4bfceff, HEADING = 0xffd479ff;
static const float ROW_SPACING = 1.2F;

enum { MAX_ROWS = 32, MAX_CLIENT_ROWS = 8 };

typedef struct row {
    char label[48], value[64];
    uint32_t swatch; /* 0 for none. */
    bool is_heading;
} row;

typedef struct table {
    row rows[MAX_ROWS];
    size_t count;
} table;

static row *add_row(table *self, const char *label, const char *format, ...) PRINTF_LIKE(3);
static row *add_row(table *self, const char *label, const char *format, ...) {
    row *added = &self->rows[self->count < MAX_ROWS ? self->count++ : MAX_ROWS - 1];
    (void)snprintf(added->label, sizeof added->label, "%s", label);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(added->value, sizeof added->value, format, arguments);
    va_end(arguments);
    return added;
}

static void add_heading(table *self, const char *label) { add_row(self, label, "%s", "")->is_heading = true; }

float panels_line_size(const canvas *target) {
    return fmaxf(13, roundf(fminf((float)target->height / 38, (float)target->width / 60)));
}

/* `anchor` places the table in the canvas: (0, 0) at its top left, and (1, 1) at its bottom right. */
static void draw_table(const table *self, overlay *pen, const canvas *target, rtk_vec2 anchor, float width_in_lines) {
    const float size = panels_line_size(target), margin = size * 0.7F, heading_gap = size / 2;
    rtk_vec2 extent = {width_in_lines * size, 2 * margin - heading_gap};
    for (size_t i = 0; i < self->count; i++)
        extent.y += size * ROW_SPACING + (self->rows[i].is_heading ? heading_gap : 0);
    const rtk_vec2 corner = {margin + anchor.x * ((float)target->width - extent.x - 2 * margin),
                             margin + anchor.y * ((float)target->height - extent.y - 2 * margin)};
    overlay_panel(pen, corner, extent, BACKGROUND);

    float y = corner.y + margin - heading_gap;
    for (const row *it = self->rows; it < self->rows + self->count; it++) {
        if (it->is_heading) y += heading_gap;
        const float left = corner.x + margin, right = corner.x + extent.x - margin;
        if (it->swatch)
            overlay_panel(pen, (rtk_vec2){left, y + size / 8}, (rtk_vec2){size * 0.75F, size * 0.75F}, it->swatch);
        overlay_text(pen, (rtk_vec2){it->swatch ? left + size * 1.2F : left, y},
                     &(lettering){.size = size, .color = it->is_heading ? HEADING : DIM}, it->label);
        overlay_text(pen, (rtk_vec2){right, y}, &(lettering){.size = size, .color = BRIGHT, .align = 1}, it->value);
        y += size * ROW_SPACING;
    }
}

void panels_draw_help(overlay *pen, const canvas *target, const session *match, bool in_full) {
    static const char *const KEYS[][2] = {
        {"This help", "F1"},
        {"Chat", "F2 or Enter"},
        {"Link figures, views and ghosts", "F3"},
        {"Put the camera back", "F4"},
        {"Less, more simulated lag", "F5, F6"},
        {"Less, more simulated loss", "F7, F8"},
        {"Full screen", "F11"},
        {"Turn the camera", "right drag"},
        {"Zoom", "wheel"},
        {"Free the pointer", "Esc"},
    };
    char line[160];
    (void)snprintf(line, sizeof line, "F1 help    F2 chat    F3 network    F5/F6 lag +%.0f ms    F7/F8 loss +%.3g%%",
                   (double)match->conditions.rtt_ms, (double)match->conditions.loss_pct);
    const float size = panels_line_size(target), top = (float)target->height - 2.2F * size;
    const float width = overlay_width(pen, size, line, strlen(line));
    overlay_panel(pen, (rtk_vec2){0.7F * size, top}, (rtk_vec2){width + size, 1.5F * size}, BACKGROUND);
    overlay_text(pen, (rtk_vec2){1.2F * size, top + size / 4}, &(lettering){.size = size, .color = DIM}, line);
    if (!in_full) return;
    table keys = {0};
    add_heading(&keys, "Keys");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) add_row(&keys, KEYS[i][0], "%s", KEYS[i][1]);
    draw_table(&keys, pen, target, (rtk_vec2){0.5F, 0.5F}, 21);
}

/* False while the server is heard. */
static bool describe_silence(const session *match, char *text, size_t capacity) {
    rtk_client_stats stats;
    if (!rtk_get_client_stats(match->peer, 0, &stats, sizeof stats) || stats.silent_ms < (float)RTK_SILENT_MS)
        return false;
    if (stats.away)
        (void)snprintf(text, capacity, "Connection lost. Rejoining: %.0f s left", (double)stats.rejoin_seconds_left);
    else
        (void)snprintf(text, capacity, "The server isn't responding");
    return true;
}

void panels_draw_status(overlay *pen, const canvas *target, const session *match) {
    if (match->role != RTK_CLIENT) return;
    char text[320] = "Not connected. --connect joins a server, and --host starts one.";
    if (match->link == LINK_CONNECTED && !describe_silence(match, text, sizeof text)) return;
    if (match->link == LINK_CONNECTING)
        (void)snprintf(text, sizeof text, "Connecting to %s, port %u", match->server.host, match->server.port);
    if (match->link == LINK_LOST) (void)snprintf(text, sizeof text, "Disconnected: %s", match->reason);
    /* The reason is the server's text, and its line feeds aren't obeyed. */
    for (char *feed = text; (feed = strchr(feed, '\n'));) *feed = ' ';
    const float size = panels_line_size(target) * 1.2F, middle = (float)target->width / 2;
    overlay_paragraph(pen, (rtk_vec2){middle, (float)target->height * 0.8F}, &(lettering){size, BRIGHT, 0.5F, true},
                      text, middle * 1.8F);
}

static void add_own_link(table *figures, const session *match) {
    rtk_client_stats stats;
    add_heading(figures, "Link");
    if (!rtk_get_client_stats(match->peer, 0, &stats, sizeof stats) || !stats.connected) {
        add_row(figures, "Not connected", "%s", "");
        return;
    }
    if (stats.silent_ms >= (float)RTK_SILENT_MS)
        add_row(figures, "Silent for", "%.1f s", (double)stats.silent_ms / 1000);
    else
        add_row(figures, "Round trip", "%.0f ms", (double)stats.recent_rtt_ms);
    add_row(figures, "Jitter", "%.0f ms", (double)stats.recent_jitter_ms);
    add_row(figures, "Loss", "%.1f%%", (double)stats.recent_loss_pct);
    add_row(figures, "Down", "%.0f kbit/s", (double)stats.recent_down_kbps);
    add_row(figures, "Up", "%.0f kbit/s", (double)stats.recent_up_kbps);
    add_heading(figures, "Prediction");
    add_row(figures, "Lead", "%.0f ms", (double)stats.recent_lead_ms);
    add_row(figures, "Interpolation", "%.0f ms", (double)stats.interpolation_ms);
    add_row(figures, "Rollbacks", "%" PRIu64 " of %" PRIu64, stats.rollbacks, stats.snapshots);
    add_row(figures, "Correction, p99", "%.1f cm", (double)stats.correction_p99_m * 100);
    add_row(figures, "Late inputs", "%" PRIu64, stats.late_inputs);
}

static void add_clients(table *figures, const session *match) {
    add_heading(figures, "Clients");
    uint32_t count = 0;
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(match->peer, i, &stats, sizeof stats); i++) {
        if (!stats.connected || stats.id == rtk_local_client(match->peer, 0) || ++count > MAX_CLIENT_ROWS) continue;
        char id[16];
        (void)snprintf(id, sizeof id, "%u%s", stats.id, stats.away ? " away" : "");
        add_row(figures, id, "%.0f ms   %.1f%%   %.0f kbit/s", (double)stats.recent_rtt_ms,
                (double)stats.recent_loss_pct, (double)stats.recent_down_kbps)
            ->swatch = player_color(stats.id);
    }
    if (count == 0) add_row(figures, "None on port", "%u", match->server.port);
    if (count > MAX_CLIENT_ROWS) add_row(figures, "Others", "%u", count - MAX_CLIENT_ROWS);
}

void panels_draw_network(overlay *pen, const canvas *target, const session *match, const draw_list *shown, float fps) {
    static const char *const VIEW_NAMES[] = {"", "Predicted", "Forecast", "Interpolated", "Snap"};
    table figures = {0};
    if (match->role == RTK_CLIENT)
        add_own_link(&figures, match);
    else
        add_clients(&figures, match);
    add_row(&figures, "Frames a second", "%.0f", (double)fps);
    add_heading(&figures, "Views");
    for (int view = RTK_VIEW_PREDICTED; view <= RTK_VIEW_SNAP; view++)
        add_row(&figures, VIEW_NAMES[view], "%u", shown->in_view[view])->swatch = VIEW_COLORS[view];
    add_row(&figures, "Asleep", "%u", shown->asleep)->swatch = ASLEEP_COLOR;
    if (match->role == RTK_CLIENT) add_row(&figures, "Outline: the server's pose", "%s", "");
    draw_table(&figures, pen, target, (rtk_vec2){1, 0}, match->role == RTK_CLIENT ? 14.5F : 17);
}
