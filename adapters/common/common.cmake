# What the WebSocket and WebTransport adapters share. Each carries a private copy.
include_guard(GLOBAL)

file(GLOB common_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(retick_adapter_common STATIC ${common_sources})
retick_source_target(retick_adapter_common)
retick_sealable(retick_adapter_common)
target_compile_definitions(retick_adapter_common PRIVATE _GNU_SOURCE)
target_include_directories(retick_adapter_common PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/adapters>)
target_link_libraries(retick_adapter_common PUBLIC retick_core retick_helpers)
