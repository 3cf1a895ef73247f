pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(retick_core STATIC ${sources})
add_library(retick::core ALIAS retick_core)
retick_source_target(retick_core)
target_include_directories(retick_core PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(retick_core PRIVATE PkgConfig::SODIUM m)
target_compile_definitions(retick_core PRIVATE RETICK_VERSION="${PROJECT_VERSION}")
