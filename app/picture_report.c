/* The figures of the clients' pictures. */
#include "picture_report.h"

#include "report.h"

#include <math.h>
#include <string.h>

static json_t *flaw_entry(const rtk_flaw_figures *figures) {
    json_t *entry = json_object();
    const double share = figures->frames ? (double)figures->visible_frames / (double)figures->frames : 0;
    report_put(&entry, "frames", report_count(figures->frames));
    report_put(&entry, "pct", report_number(100 * share));
    report_put(&entry, "p99", report_number((double)figures->p99));
    report_put(&entry, "max", report_number((double)figures->max));
    return entry;
}

static json_t *moment_entry(const rtk_flaw_moment *moment) {
    json_t *entry = json_object();
    report_put(&entry, "group", json_string(rtk_picture_group_name(moment->group)));
    report_put(&entry, "flaw", json_string(rtk_flaw_name(moment->flaw)));
    report_put(&entry, "amount", report_number((double)moment->amount));
    report_put(&entry, "unit", json_string(rtk_flaw_unit(moment->flaw)));
    report_put(&entry, "tick", report_count(moment->tick));
    report_put(&entry, "cause", json_string(rtk_flaw_cause_name(moment->cause)));
    report_put(&entry, "entity", report_text(moment->entity));
    report_put(&entry, "network_id", report_count(moment->network_id));
    report_put(&entry, "owner", report_count(moment->owner));
    report_put(&entry, "other", report_text(moment->other));
    report_put(&entry, "other_network_id", report_count(moment->other_network_id));
    return entry;
}

json_t *picture_report(const rtk_sim *sim, rtk_client_id client, const rtk_picture *picture) {
    json_t *entry = json_object(), *worst = json_array();
    report_put(&entry, "frames", report_count(picture->frames));
    report_put(&entry, "full_sets", report_count(picture->full_sets));
    for (rtk_picture_group group = 0; group < RTK_PICTURE_GROUPS; group++) {
        json_t *flaws = json_object();
        for (rtk_flaw flaw = 0; rtk_flaw_name(flaw); flaw++)
            report_put(&flaws, rtk_flaw_name(flaw), flaw_entry(&picture->flaws[group][flaw]));
        report_put(&entry, rtk_picture_group_name(group), flaws);
    }
    rtk_flaw_moment moment;
    for (uint32_t i = 0; rtk_sim_worst_moment(sim, client, i, &moment, sizeof moment); i++)
        report_append(&worst, moment_entry(&moment));
    report_put(&entry, "worst", worst);
    return entry;
}

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const json_t *picture_of(const json_t *clients, size_t index) {
    return json_object_get(json_array_get(clients, index), "picture");
}

static double worst_figure(const json_t *clients, rtk_picture_group group, rtk_flaw flaw, const char *figure) {
    double worst = 0;
    for (size_t i = 0; i < json_array_size(clients); i++) {
        const json_t *flaws = json_object_get(picture_of(clients, i), rtk_picture_group_name(group));
        worst = fmax(worst, number_in(json_object_get(flaws, rtk_flaw_name(flaw)), figure));
    }
    return worst;
}

static void write_row(const json_t *clients, rtk_picture_group group) {
    if (worst_figure(clients, group, RTK_FLAW_INSIDE, "frames") == 0) return;
    (void)fprintf(stderr, "%-8s %6.1f %6.1f %6.1f", rtk_picture_group_name(group),
                  100 * worst_figure(clients, group, RTK_FLAW_OFF_PATH, "p99"),
                  100 * worst_figure(clients, group, RTK_FLAW_OFF_PATH, "max"),
                  worst_figure(clients, group, RTK_FLAW_OFF_PATH, "pct"));
    for (rtk_flaw flaw = RTK_FLAW_TOO_FAST; flaw <= RTK_FLAW_SPIN_TOO_SLOW; flaw++)
        (void)fprintf(stderr, " %8.2f", worst_figure(clients, group, flaw, "p99"));
    (void)fprintf(stderr, " %8.2f %8.2f\n", worst_figure(clients, group, RTK_FLAW_INSIDE, "pct"),
                  worst_figure(clients, group, RTK_FLAW_FROZEN, "pct"));
}

static void write_worst_moment(const json_t *clients, rtk_flaw flaw) {
    const json_t *worst = NULL, *client = NULL;
    for (size_t i = 0; i < json_array_size(clients); i++) {
        const json_t *moments = json_object_get(picture_of(clients, i), "worst");
        for (size_t at = 0; at < json_array_size(moments); at++) {
            const json_t *each = json_array_get(moments, at);
            if (strcmp(text_in(each, "flaw"), rtk_flaw_name(flaw)) != 0) continue;
            if (number_in(each, "amount") <= number_in(worst, "amount")) continue;
            worst = each;
            client = json_array_get(clients, i);
        }
    }
    if (!worst) return;
    const char *name = text_in(worst, "entity"), *other = text_in(worst, "other");
    (void)fprintf(stderr, "worst %s: %.2f %s, %s #%.0f%s%s, on client %.0f at tick %.0f: %s\n", rtk_flaw_name(flaw),
                  number_in(worst, "amount"), rtk_flaw_unit(flaw), *name ? name : "entity",
                  number_in(worst, "network_id"),
                  !*other                   ? ""
                  : flaw == RTK_FLAW_INSIDE ? " in "
                                            : " on ",
                  other, number_in(client, "id"), number_in(worst, "tick"), text_in(worst, "cause"));
}

void picture_write_table(const json_t *clients) {
    double frames = 0, full_sets = 0;
    for (size_t i = 0; i < json_array_size(clients); i++) {
        frames += number_in(picture_of(clients, i), "frames");
        full_sets = fmax(full_sets, number_in(picture_of(clients, i), "full_sets"));
    }
    if (frames == 0) return;
    (void)fputs("picture,   off its path, cm    speed, m/s at p99 spin, rad/s at p99  inside   frozen\n"
                "at worst    p99    max  % >10 too fast too slow too fast too slow        %        %\n",
                stderr);
    for (rtk_picture_group group = 0; group < RTK_PICTURE_GROUPS; group++) write_row(clients, group);
    if (full_sets > 0) (void)fprintf(stderr, "a client's predicted set was full in %.0f snapshots\n", full_sets);
    for (rtk_flaw flaw = 0; rtk_flaw_name(flaw); flaw++) write_worst_moment(clients, flaw);
}
