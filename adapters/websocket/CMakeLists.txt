include(../common/common.cmake)
pkg_check_modules(LWS REQUIRED IMPORTED_TARGET GLOBAL libwebsockets)

add_library(retick_websocket STATIC client.c connection.c pages.c server.c websocket.c)
add_library(retick::websocket ALIAS retick_websocket)
retick_source_target(retick_websocket)
target_compile_definitions(retick_websocket PRIVATE _GNU_SOURCE)
target_link_libraries(retick_websocket PUBLIC retick::core PRIVATE retick_adapter_common PkgConfig::LWS)
