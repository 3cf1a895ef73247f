/* Tokens: the input as a whole token, and then as the claims of one, which gets past the base64. */
#include <retick/token.h>

#include <sodium.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_token(const char *token) {
    rtk_claims claims;
    if (rtk_token_peek(token, &claims, NULL) == RTK_OK && (claims.client == 0 || !(claims.expires_at >= 0))) abort();
    rtk_gate_def def;
    rtk_gate_def_init(&def, sizeof def);
    def.issuer_key = rtk_key_public(RTK_KEY_ISSUER, &(rtk_key){{1}});
    def.started_at = def.max_spent = 1;
    rtk_gate *gate;
    if (rtk_gate_create(&def, &gate, NULL) != RTK_OK) abort();
    if (rtk_gate_admit(gate, &(rtk_admission){.token = token}, 2, NULL)) abort();
    rtk_gate_destroy(gate);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char token[3 * RTK_MAX_TOKEN], claims[2 * RTK_MAX_TOKEN];
    if (size > RTK_MAX_TOKEN + 1) return 0;
    (void)snprintf(token, sizeof token, "%.*s", (int)size, size ? (const char *)data : "");
    try_token(token);
    sodium_bin2base64(claims, sizeof claims, data, size, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    (void)snprintf(token, sizeof token, "eyJhbGciOiJFZERTQSJ9.%s.", claims);
    try_token(token);
    return 0;
}
