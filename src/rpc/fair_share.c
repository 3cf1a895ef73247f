/* Keeps a client from taking more than its share of what the server sends to the others. */
#include "rpc/fair_share.h"

#include <math.h>

/* Of the cap: the credit that all clients earn together, and the rate at which their changes to the world leave. */
static const double CREDIT_SHARE = 0.125, WORLD_SHARE = 0.25;
static const double CREDIT_SECONDS = 0.25, ALLOWANCE_SECONDS = 0.05, WORLD_SECONDS = 1;
static const double PERIOD_SECONDS = 10, WARNING_SECONDS = 1;

enum {
    USUAL_KBPS = 512,         /* Stands in for the cap when there is none. */
    LEAST_CREDIT_BYTES = 600, /* The longest line of chat. */
    WORLD_CHANGE_BYTES = 64,
    FLOODING_PERIODS = 2
};

static double cap_bytes(const rtk_peer_def *def) { return 125.0 * (def->max_kbps ? def->max_kbps : USUAL_KBPS); }

double fair_share_credit_rate_bytes(const rtk_peer_def *def) { return CREDIT_SHARE * cap_bytes(def); }

static double full_credit_bytes(const rtk_peer_def *def) {
    return fmax(fair_share_credit_rate_bytes(def) * CREDIT_SECONDS, LEAST_CREDIT_BYTES);
}

/* A high cap says nothing of what the paths can carry, so it doesn't raise this. */
uint32_t fair_share_allowance_bytes(const rtk_peer_def *def) {
    return (uint32_t)(fmin(cap_bytes(def), 125.0 * USUAL_KBPS) * ALLOWANCE_SECONDS);
}

static uint32_t index_of(const fair_share *self, rtk_client_id id) {
    uint32_t low = 0;
    for (uint32_t high = self->accounts.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (self->accounts.items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

account *fair_share_find(const fair_share *self, rtk_client_id id) {
    const uint32_t at = index_of(self, id);
    return at < self->accounts.count && self->accounts.items[at]->id == id ? self->accounts.items[at] : NULL;
}

static void open_account(fair_share *self, rtk_client_id id) {
    rpc_context *context = self->context;
    if (id == context->world->local_client) return;
    const bool has_room = array_reserve(&context->world->allocator, &self->accounts, (size_t)self->accounts.count + 1);
    account *opened = has_room ? memory_new(&context->world->allocator, 1, sizeof *opened) : NULL;
    if (!opened) return;
    opened->id = id;
    opened->credit_bytes = full_credit_bytes(context->def);
    for (uint32_t i = 0; i < RPC_STREAMS; i++)
        opened->held[i] = events_make(&context->world->allocator, UINT32_MAX, UINT32_MAX);
    account **at = self->accounts.items + index_of(self, id);
    memmove((void *)(at + 1), (void *)at,
            (size_t)(self->accounts.items + self->accounts.count++ - at) * sizeof(account *));
    *at = opened;
}

static void set_held_bytes(fair_share *self, account *owner, uint32_t bytes) {
    if (bytes > 0 && owner->held_bytes == 0) {
        self->holding++;
        owner->held_since = owner->period_start = self->context->now;
        owner->period_held_bytes = owner->growing_periods = 0;
        owner->period_sent_bytes = owner->period_charged_bytes = 0;
        owner->was_served = owner->was_logged = false;
    }
    self->holding -= bytes == 0 && owner->held_bytes > 0;
    owner->held_bytes = bytes;
}

/* The last event that was polled may point into a queue, so their memory stays. */
void fair_share_close(fair_share *self, account *closed) {
    closed->is_closed = true;
    for (uint32_t i = 0; i < RPC_STREAMS; i++) queue_clear(&closed->held[i].waiting);
    set_held_bytes(self, closed, 0);
}

static void remove_account(fair_share *self, account *gone) {
    if (!gone) return;
    fair_share_close(self, gone);
    charges_forget_client(&self->context->charges, &gone->debt);
    for (uint32_t i = 0; i < RPC_STREAMS; i++) events_free(&gone->held[i]);
    const uint32_t at = index_of(self, gone->id);
    memmove((void *)(self->accounts.items + at), (void *)(self->accounts.items + at + 1),
            (--self->accounts.count - at) * sizeof(account *));
    memory_free(&self->context->world->allocator, gone);
}

void fair_share_free(fair_share *self) {
    while (self->accounts.count > 0) remove_account(self, self->accounts.items[self->accounts.count - 1]);
    array_free(&self->context->world->allocator, &self->accounts);
}

static void note_flood(fair_share *self, account *flooder) {
    flooder->has_flooded = !flooder->is_closed;
    fair_share_close(self, flooder);
}

/* Within its part of the credit, or the light rate, a client's RPCs pile up only because the others' links are bad. */
static bool was_modest(const fair_share *self, const account *slowed) {
    const double seconds = self->context->now - slowed->period_start;
    const double share_bytes = fair_share_credit_rate_bytes(self->context->def) * seconds / self->holding;
    return fmax(slowed->period_sent_bytes, slowed->period_charged_bytes) <=
           fmax(share_bytes, back_pressure_light_bytes(seconds));
}

/* RPCs that pile up behind one large one are no flood, so only a period in which some were served counts. Nor
 * does one in which slowing the clients never cleared the server's own backlog, which may then be the game's doing. */
static void judge_held(fair_share *self, account *slowed) {
    const rpc_context *context = self->context;
    if (!slowed->was_logged && context->now - slowed->held_since >= WARNING_SECONDS) {
        slowed->was_logged = true;
        log_line(&context->world->logger, RTK_LOG_WARNING,
                 "client %u is being slowed: it makes the server send more to the others than their links carry",
                 slowed->id);
    }
    if (context->now - slowed->period_start < PERIOD_SECONDS) return;
    const bool is_excused =
        was_modest(self, slowed) || (self->pressure.limit_bytes > 0 && self->pressure.behind_seconds >= PERIOD_SECONDS);
    const bool has_grown = !is_excused && slowed->was_served && slowed->held_bytes > slowed->period_held_bytes;
    slowed->growing_periods = has_grown ? slowed->growing_periods + 1 : 0;
    slowed->period_start = context->now;
    slowed->period_held_bytes = slowed->held_bytes;
    slowed->period_sent_bytes = slowed->period_charged_bytes = 0;
    slowed->was_served = false;
    if (slowed->growing_periods >= FLOODING_PERIODS) note_flood(self, slowed);
}

/* What has left is forgiven, but for a remainder that keeps a heavy user behind the light ones. */
static double least_credit_bytes(const account *owner, double full_bytes) {
    double bytes = full_bytes + owner->world_bytes;
    for (uint32_t i = 0; i < RPC_STREAMS; i++) bytes += owner->debt.bytes[i];
    return -bytes;
}

void fair_share_advance(fair_share *self, double elapsed) {
    const rtk_peer_def *def = self->context->def;
    const double full = full_credit_bytes(def);
    uint32_t earners = 0;
    for (uint32_t i = 0; i < self->accounts.count; i++) earners += self->accounts.items[i]->credit_bytes < full;
    const double world_left = fmax(self->world_bytes - WORLD_SHARE * cap_bytes(def) * elapsed, 0);
    const double world_kept = self->world_bytes > 0 ? world_left / self->world_bytes : 0;
    self->world_bytes = world_left;
    for (uint32_t i = 0; i < self->accounts.count; i++) {
        account *each = self->accounts.items[i];
        each->world_bytes *= world_kept;
        if (each->credit_bytes < full)
            each->credit_bytes = fmin(fmax(each->credit_bytes, least_credit_bytes(each, full)) +
                                          fair_share_credit_rate_bytes(def) * elapsed / earners,
                                      full);
        back_pressure_refill(&self->pressure, &each->pace, each->held_bytes, elapsed);
        if (each->held_bytes > 0) judge_held(self, each);
    }
}

void fair_share_adjust_pressure(fair_share *self, const load_survey *survey) {
    double heaviest_bytes = 0;
    for (uint32_t i = 0; i < self->accounts.count; i++) {
        sender_pace *pace = &self->accounts.items[i]->pace;
        heaviest_bytes = fmax(heaviest_bytes, pace->period_bytes);
        pace->period_bytes = 0;
    }
    back_pressure_adjust(&self->pressure, survey, heaviest_bytes, self->holding > 0);
}

static void spend_credit(account *payer, double bytes) {
    payer->credit_bytes -= bytes;
    payer->period_charged_bytes += bytes;
}

uint32_t fair_share_charge(fair_share *self, account *payer, uint32_t cause_stream, uint32_t server_stream) {
    rpc_context *context = self->context;
    if (payer) spend_credit(payer, context->message->size);
    const charge terms = {.debt = payer ? &payer->debt : NULL,
                          .bytes = context->message->size,
                          .cause_stream = cause_stream,
                          .server_stream = server_stream};
    return charges_open(&context->charges, &context->world->allocator, &terms);
}

void fair_share_end_event(fair_share *self) {
    if (!self->payer) return;
    const rpc_context *context = self->context;
    const double changes = (double)(context->world->networked_turnover - self->turnover_before) +
                           fmax((double)self->effects->list.count - self->effects_before, 0);
    spend_credit(self->payer, changes * WORLD_CHANGE_BYTES);
    self->payer->world_bytes += changes * WORLD_CHANGE_BYTES;
    self->world_bytes += changes * WORLD_CHANGE_BYTES;
    self->payer = NULL;
}

static void begin_event(fair_share *self, account *payer, const rtk_event *rpc) {
    back_pressure_spend(&payer->pace, rpc->data_size);
    self->payer = payer;
    self->payer_stream = rpc_stream_of(rpc);
    self->turnover_before = self->context->world->networked_turnover;
    self->effects_before = self->effects->list.count;
}

/* What hooks send waits in the server's own streams, in front of everything else there, so all clients share one
 * allowance for each of those. Hooks use stream 0 unless they say otherwise. */
static bool may_pass(const fair_share *self, const account *sender, uint32_t stream, uint32_t data_size) {
    if (!back_pressure_allows(&self->pressure, &sender->pace)) return false;
    if (sender->credit_bytes >= data_size) return true;
    const rtk_peer_def *def = self->context->def;
    const charges *all = &self->context->charges;
    const uint32_t allowance = fair_share_allowance_bytes(def);
    const double world_allowance = WORLD_SHARE * cap_bytes(def) * WORLD_SECONDS;
    return sender->debt.bytes[stream] <= allowance && all->server_stream_bytes[0] <= allowance &&
           all->server_stream_bytes[stream] <= allowance && !self->is_crowded &&
           (sender->world_bytes <= 0 || self->world_bytes <= world_allowance);
}

static void hold(fair_share *self, account *sender, const rtk_event *rpc) {
    event_queue *held = &sender->held[rpc_stream_of(rpc)];
    const uint32_t before = queue_size(&held->waiting);
    const rtk_peer_def *def = self->context->def;
    if (sender->held_bytes > def->max_backlog_bytes || !events_push(held, rpc))
        note_flood(self, sender);
    else
        set_held_bytes(self, sender, sender->held_bytes + queue_size(&held->waiting) - before);
    sender->period_sent_bytes += back_pressure_cost_bytes(rpc->data_size);
}

/* RPC_STREAMS when none of them may pass. */
static uint32_t stream_to_release(const fair_share *self, const account *sender) {
    for (uint32_t i = 0; i < RPC_STREAMS; i++) {
        const uint32_t stream = (sender->next_stream + i) % RPC_STREAMS;
        const event_queue *held = &sender->held[stream];
        if (held->waiting.count > 0 && may_pass(self, sender, stream, events_next_data_size(held))) return stream;
    }
    return RPC_STREAMS;
}

/* The client with the most credit goes first. */
static bool release(fair_share *self, rtk_event *event) {
    account *chosen = NULL;
    for (uint32_t i = 0; i < self->accounts.count && self->holding > 0; i++) {
        account *each = self->accounts.items[i];
        if (each->held_bytes > 0 && (!chosen || each->credit_bytes > chosen->credit_bytes) &&
            stream_to_release(self, each) < RPC_STREAMS)
            chosen = each;
    }
    if (!chosen) return false;
    const uint32_t stream = stream_to_release(self, chosen), before = queue_size(&chosen->held[stream].waiting);
    if (!events_poll(&chosen->held[stream], event)) return false;
    set_held_bytes(self, chosen, chosen->held_bytes - (before - queue_size(&chosen->held[stream].waiting)));
    chosen->next_stream = stream + 1;
    chosen->was_served = true;
    rpc_renew(self->context->world, event, events_polled_entities(&chosen->held[stream]));
    begin_event(self, chosen, event);
    return true;
}

bool fair_share_poll(fair_share *self, rtk_event *event) {
    fair_share_end_event(self);
    if (release(self, event)) return true;
    while (events_poll(self->events, event)) {
        /* A join closes an account too, in case the event of a former leave was lost. */
        if (event->type == RTK_EVENT_PLAYER_LEFT || event->type == RTK_EVENT_PLAYER_JOINED)
            remove_account(self, fair_share_find(self, event->client));
        if (event->type == RTK_EVENT_PLAYER_JOINED) open_account(self, event->client);
        account *sender = event->type == RTK_EVENT_RPC ? fair_share_find(self, event->client) : NULL;
        if (!sender) return true;
        if (sender->is_closed) continue;
        const uint32_t stream = rpc_stream_of(event);
        if (sender->held[stream].waiting.count == 0 && may_pass(self, sender, stream, event->data_size)) {
            begin_event(self, sender, event);
            return true;
        }
        hold(self, sender, event);
    }
    return false;
}
