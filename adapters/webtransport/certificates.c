/* The server's TLS certificate. Browsers trust one by its hash only if it is ECDSA P-256, has an extension, and is
 * valid for at most 14 days. */
#include "certificates.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>

#define RETRY_SECONDS 60.0

/* A certificate waits one period as the successor and serves for the next. A day at each end allows for bad clocks. */
enum { DAY_SECONDS = 86400, LIFE_SECONDS = 11 * DAY_SECONDS, SERIAL_BYTES = 16 };

static bool sign(gnutls_x509_crt_t certificate, gnutls_x509_privkey_t key, time_t now) {
    uint8_t serial[SERIAL_BYTES] = {1};
    return gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1) == 0 &&
           gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0) ==
               0 &&
           gnutls_x509_crt_set_version(certificate, 3) == 0 &&
           gnutls_x509_crt_set_serial(certificate, serial, sizeof serial) == 0 &&
           gnutls_x509_crt_set_dn(certificate, "CN=retick", NULL) == 0 &&
           gnutls_x509_crt_set_activation_time(certificate, now - DAY_SECONDS) == 0 &&
           gnutls_x509_crt_set_expiration_time(certificate, now + LIFE_SECONDS) == 0 &&
           gnutls_x509_crt_set_key(certificate, key) == 0 &&
           gnutls_x509_crt_set_key_usage(certificate, GNUTLS_KEY_DIGITAL_SIGNATURE) == 0 &&
           gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0) == 0;
}

static server_certificate *make_empty(const adapter_support *support) {
    server_certificate *self = memory_new(&support->allocator, 1, sizeof *self);
    if (self && gnutls_certificate_allocate_credentials(&self->credentials) == 0) {
        self->holders = 1;
        self->made = time(NULL);
        return self;
    }
    memory_free(&support->allocator, self);
    return NULL;
}

static server_certificate *make_own(const adapter_support *support) {
    server_certificate *self = make_empty(support);
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_crt_t certificate = NULL;
    gnutls_datum_t encoded;
    const bool made = self && gnutls_x509_privkey_init(&key) == 0 && gnutls_x509_crt_init(&certificate) == 0 &&
                      sign(certificate, key, self->made) &&
                      gnutls_certificate_set_x509_key(self->credentials, &certificate, 1, key) >= 0 &&
                      gnutls_certificate_get_crt_raw(self->credentials, 0, 0, &encoded) == 0 &&
                      gnutls_hash_fast(GNUTLS_DIG_SHA256, encoded.data, encoded.size, self->hash.sha256) == 0;
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
    if (made) return self;
    certificate_release(self, support);
    return NULL;
}

static rtk_result load(certificate_series *self, const adapter_support *support, const rtk_webtransport_def *def,
                       rtk_error *error) {
    self->current = make_empty(support);
    if (!self->current) return error_set(error, RTK_NO_MEMORY, "out of memory for the certificate");
    const int result = gnutls_certificate_set_x509_key_file(self->current->credentials, def->certificate,
                                                            def->private_key, GNUTLS_X509_FMT_PEM);
    if (result >= 0) return RTK_OK;
    return error_set(error, RTK_INVALID,
                     "can't use the certificate %.150s with the key %.150s; give PEM files that belong together: %s",
                     def->certificate, def->private_key, gnutls_strerror(result));
}

rtk_result certificates_create(certificate_series *self, const adapter_support *support,
                               const rtk_webtransport_def *def, rtk_error *error) {
    if (!(def->renewal_seconds >= 1 && def->renewal_seconds <= MAX_RENEWAL_SECONDS))
        return error_set(error, RTK_INVALID, "renewal_seconds is %g; use 1 to %.0f", def->renewal_seconds,
                         MAX_RENEWAL_SECONDS);
    const rtk_result result = adapter_check_certificate(def->certificate, def->private_key, error);
    if (result != RTK_OK) return result;
    if (def->certificate) return load(self, support, def, error);
    self->renewal_seconds = def->renewal_seconds;
    self->current = make_own(support);
    self->next = make_own(support);
    return self->current && self->next ? RTK_OK : error_set(error, RTK_NO_MEMORY, "out of memory for a certificate");
}

void certificates_destroy(certificate_series *self, const adapter_support *support) {
    certificate_release(self->current, support);
    certificate_release(self->next, support);
}

/* The calendar runs on while the machine sleeps, and may be set, so it is asked besides the caller's time. */
static bool is_out_of_date(const server_certificate *self) {
    const double age_seconds = difftime(time(NULL), self->made);
    return age_seconds > 2 * MAX_RENEWAL_SECONDS || age_seconds < -DAY_SECONDS / 2.0;
}

void certificates_renew_if_due(certificate_series *self, adapter_support *support) {
    if (!self->next || support->seconds < self->renewed_seconds) return;
    if (support->seconds < self->renewed_seconds + self->renewal_seconds && !is_out_of_date(self->current)) return;
    server_certificate *successor = make_own(support);
    self->renewed_seconds = support->seconds + (successor ? 0 : RETRY_SECONDS);
    if (!successor) {
        adapter_log(support, RTK_LOG_ERROR, "can't renew the WebTransport certificate: out of memory");
        return;
    }
    certificate_release(self->current, support);
    self->current = self->next;
    self->next = successor;
    adapter_log(support, RTK_LOG_INFO, "renewed the WebTransport certificate");
}

server_certificate *certificates_hold(certificate_series *self) {
    self->current->holders++;
    return self->current;
}

void certificate_release(server_certificate *self, const adapter_support *support) {
    if (!self || --self->holders > 0) return;
    gnutls_certificate_free_credentials(self->credentials);
    memory_free(&support->allocator, self);
}
