pkg_check_modules(TOKEN_JSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_library(retick_token STATIC gate.c jwt.c keys.c)
add_library(retick::token ALIAS retick_token)
retick_source_target(retick_token)
target_link_libraries(retick_token PUBLIC retick::core PRIVATE PkgConfig::SODIUM PkgConfig::TOKEN_JSON m)
