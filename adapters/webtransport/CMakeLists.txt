include(../common/common.cmake)
# ngtcp2 changes its interface between releases; quic.c is written for this one.
pkg_check_modules(QUIC IMPORTED_TARGET GLOBAL libngtcp2>=0.12 libngtcp2<0.13 libngtcp2_crypto_gnutls libnghttp3 gnutls)
if(NOT QUIC_FOUND)
    message(WARNING "retick::webtransport is left out: it needs ngtcp2 0.12 with its GnuTLS helper, nghttp3 and GnuTLS. "
        "Install them, or configure with -DRETICK_WITH_WEBTRANSPORT=OFF")
    return()
endif()

retick_library(webtransport ABOUT "Retick's WebTransport server"
    SOURCES certificates.c http3.c quic.c request.c slots.c socket.c webtransport.c
    USES core BORROWS retick_adapter_common PACKAGES QUIC)
target_compile_definitions(retick_webtransport PRIVATE _GNU_SOURCE)
