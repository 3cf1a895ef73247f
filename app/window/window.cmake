# Gives the retick program its window.

pkg_check_modules(WINDOW_LIBRARIES IMPORTED_TARGET GLOBAL sdl2>=2.0.22 epoxy stb libwebp sndfile)
find_path(CGLM_HEADERS cglm/struct.h)
find_file(RETICK_FONT DejaVuSans.ttf PATHS /usr/share/fonts /usr/local/share/fonts
    PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF DOC "The TrueType font of the window's text")
if(NOT WINDOW_LIBRARIES_FOUND OR NOT CGLM_HEADERS OR NOT RETICK_FONT)
    message(FATAL_ERROR "The window needs SDL2, libepoxy, stb, libwebp, libsndfile, cglm and a font: DejaVu Sans, "
        "or -DRETICK_FONT=FILE. ./build.sh installs them, and -DRETICK_WINDOW=OFF builds without them.")
endif()

embed_files(shaders.inc SHADER_FILES window/shaders *)

file(GLOB window_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(retick PRIVATE ${window_sources})
set_property(SOURCE no_window.c APPEND PROPERTY COMPILE_DEFINITIONS RETICK_WINDOW)
set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/overlay.c APPEND PROPERTY COMPILE_DEFINITIONS RETICK_FONT="${RETICK_FONT}")
target_include_directories(retick SYSTEM PRIVATE ${CGLM_HEADERS})
target_link_libraries(retick PRIVATE PkgConfig::WINDOW_LIBRARIES)
