# retick-game.wasm: a project's client, of the program's own code, with Lua and physics. src/game runs it.

include(${root}/web/lua/lua.cmake)

# Only these two libraries' headers are taken, since the folder that holds them also has the system's libc.
find_path(CGLM_HEADERS cglm/struct.h PATHS /usr/include /usr/local/include REQUIRED)
find_file(STB_IMAGE_HEADER stb_image.h PATHS /usr/include /usr/local/include PATH_SUFFIXES stb REQUIRED)
set(borrowed ${PROJECT_BINARY_DIR}/borrowed)
file(COPY ${CGLM_HEADERS}/cglm ${STB_IMAGE_HEADER} DESTINATION ${borrowed})
# Without the distribution's copy of cglm's licence, the notice that opens its header stands in.
find_file(CGLM_LICENCE NAMES libcglm-dev/copyright cglm/LICENSE PATHS /usr/share/doc /usr/share/licenses)
if(CGLM_LICENCE)
    file(READ ${CGLM_LICENCE} notice)
else()
    file(STRINGS ${CGLM_HEADERS}/cglm/struct.h notice REGEX "Copyright|License")
endif()
file(CONFIGURE OUTPUT LICENSE.cglm CONTENT "${notice}\n" @ONLY)
# Height fields come from PNG files.
file(CONFIGURE OUTPUT stb_image.c CONTENT "#include <stb_image.h>\n")
set_source_files_properties(${PROJECT_BINARY_DIR}/stb_image.c PROPERTIES COMPILE_OPTIONS -w
    COMPILE_DEFINITIONS "STB_IMAGE_IMPLEMENTATION;STBI_ONLY_PNG;STBI_NO_STDIO;STBI_NO_LINEAR;STBI_NO_THREAD_LOCALS;NDEBUG")

# The files of this folder stand in for those of app/ that need an operating system or OpenGL.
file(GLOB own CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
file(GLOB project_reader CONFIGURE_DEPENDS RELATIVE ${root}/app ${root}/app/project/*.c)
list(REMOVE_ITEM project_reader project/folder.c project/model.c)
set(program ${project_reader} session.c rollback_log.c text.c cooked/model.c cooked/tree.c cooked/browser/readers.c
    window/batch_queue.c window/camera.c window/catalog.c window/draw_list.c window/file_cache.c window/geometry.c
    window/hud_list.c window/models.c)
list(TRANSFORM program PREPEND ${root}/app/)

add_executable(retick-game ${own} ${program} ${PROJECT_BINARY_DIR}/stb_image.c core/client.c core/physics.c core/world.c)
retick_source_target(retick-game)
retick_link_physics(retick-game)
target_link_libraries(retick-game PRIVATE lua)
target_include_directories(retick-game PRIVATE ${root}/app)
target_include_directories(retick-game SYSTEM PRIVATE ${borrowed})
target_compile_definitions(retick-game PRIVATE _GNU_SOURCE)
target_compile_options(retick-game PRIVATE -ftls-model=local-exec)
target_link_options(retick-game PRIVATE ${exports})
