include(../common/common.cmake)
pkg_check_modules(LWS REQUIRED IMPORTED_TARGET GLOBAL libwebsockets)

retick_library(websocket ABOUT "Retick's WebSocket transport"
    SOURCES client.c connection.c events.c files.c pages.c server.c websocket.c
    USES core BORROWS retick_adapter_common PACKAGES LWS)
target_compile_definitions(retick_websocket PRIVATE _GNU_SOURCE)
