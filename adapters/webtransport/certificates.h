/* The server's TLS certificate: one that it was given, or a series of its own. */
#ifndef WEBTRANSPORT_CERTIFICATES_H
#define WEBTRANSPORT_CERTIFICATES_H

#include <gnutls/gnutls.h>
#include <time.h>

#include "common/support.h"
#include "retick/webtransport.h"

#define MAX_RENEWAL_SECONDS (5 * 86400.0)

/* Each connection holds the one that it started with. */
typedef struct server_certificate {
    gnutls_certificate_credentials_t credentials;
    rtk_certificate_hash hash;
    time_t made;
    uint32_t holders;
} server_certificate;

typedef struct certificate_series {
    server_certificate *current, *next; /* A given certificate has no `next`. */
    double renewal_seconds, renewed_seconds;
} certificate_series;

rtk_result certificates_create(certificate_series *self, const adapter_support *support,
                               const rtk_webtransport_def *def, rtk_error *error);
void certificates_destroy(certificate_series *self, const adapter_support *support);
void certificates_renew_if_due(certificate_series *self, adapter_support *support);

server_certificate *certificates_hold(certificate_series *self);
void certificate_release(server_certificate *self, const adapter_support *support);

#endif
