/* Reads a request's headers, through nghttp3's QPACK decoder. */
#include "request.h"

#include <nghttp3/nghttp3.h>
#include <string.h>

/* False when the field is the one named, and is repeated or doesn't fit as text. */
static bool keep(const nghttp3_qpack_nv *field, const char *wanted, char *text, size_t capacity) {
    const nghttp3_vec name = nghttp3_rcbuf_get_buf(field->name), value = nghttp3_rcbuf_get_buf(field->value);
    if (name.len != strlen(wanted) || memcmp(name.base, wanted, name.len) != 0) return true;
    if (text[0] || value.len == 0 || value.len >= capacity || memchr(value.base, 0, value.len)) return false;
    memcpy(text, value.base, value.len);
    return true;
}

static bool decode(http3_request *self, nghttp3_qpack_decoder *decoder, nghttp3_qpack_stream_context *stream,
                   const uint8_t *data, size_t size) {
    for (;;) {
        nghttp3_qpack_nv field;
        uint8_t flags = 0;
        const nghttp3_ssize used = nghttp3_qpack_decoder_read_request(decoder, stream, &field, &flags, data, size, 1);
        if (used < 0) return false;
        if (!(flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT)) return flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL;
        data += used;
        size -= (size_t)used;
        const bool kept = keep(&field, ":method", self->method, sizeof self->method) &&
                          keep(&field, ":protocol", self->protocol, sizeof self->protocol) &&
                          keep(&field, ":authority", self->authority, sizeof self->authority) &&
                          keep(&field, "origin", self->origin, sizeof self->origin);
        nghttp3_rcbuf_decref(field.name);
        nghttp3_rcbuf_decref(field.value);
        if (!kept) return false;
    }
}

/* The second is its name since draft 15. */
static bool is_webtransport(const char *protocol) {
    return strcmp(protocol, "webtransport") == 0 || strcmp(protocol, "webtransport-h3") == 0;
}

const char *http3_request_read(http3_request *self, const uint8_t *data, size_t size) {
    nghttp3_qpack_decoder *decoder = NULL;
    nghttp3_qpack_stream_context *stream = NULL;
    const char *fault = NULL;
    if (nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) != 0 ||
        nghttp3_qpack_stream_context_new(&stream, 0, nghttp3_mem_default()) != 0)
        fault = "out of memory";
    else if (!decode(self, decoder, stream, data, size))
        fault = "its request's headers are malformed";
    else if (strcmp(self->method, "CONNECT") != 0 || !is_webtransport(self->protocol))
        fault = "it asked for something other than a WebTransport session";
    if (stream) nghttp3_qpack_stream_context_del(stream);
    if (decoder) nghttp3_qpack_decoder_del(decoder);
    return fault;
}
