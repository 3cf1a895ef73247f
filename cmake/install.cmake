# What `cmake --install` copies. The installed files name one another by relative paths, so the prefix can move.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(staged ${PROJECT_BINARY_DIR}/install)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/retick)
# What only Retick's own files should find.
set(private_folder ${CMAKE_INSTALL_LIBDIR}/retick)
get_property(names GLOBAL PROPERTY RETICK_NAMES)

# Builds only what is installed.
add_custom_target(retick_installed)

# Sets `result` to the way from one installed folder to another.
function(retick_way result from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE way)
    set(${result} ${way} PARENT_SCOPE)
endfunction()

function(retick_install_targets name)
    set(target retick_${name})
    get_target_property(needs ${target} RETICK_PACKAGED)
    list(TRANSFORM needs PREPEND retick::system_)
    get_target_property(libraries ${target} RETICK_LIBRARIES)
    # Under its own name, CMake would insist that a Jolt built from source be exported too.
    list(TRANSFORM libraries REPLACE "^Jolt::Jolt$" retick::system_jolt)
    foreach(library IN LISTS needs libraries)
        set_property(TARGET ${target}_static APPEND PROPERTY
            INTERFACE_LINK_LIBRARIES $<INSTALL_INTERFACE:$<LINK_ONLY:${library}>>)
    endforeach()
    set_target_properties(${target}_static PROPERTIES EXPORT_NAME ${name})
    set(targets ${target}_static)
    if(RETICK_SHARED)
        set_target_properties(${target}_shared PROPERTIES EXPORT_NAME ${name}_shared)
        set_property(TARGET ${target}_shared APPEND PROPERTY INSTALL_RPATH $ORIGIN)
        list(APPEND targets ${target}_shared)
    endif()
    add_dependencies(retick_installed ${targets})
    install(TARGETS ${targets} EXPORT retick INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# The system's libraries are in Libs.private, since Requires.private would make a user of the shared libraries install
# their headers too.
function(retick_install_pkg_config name)
    foreach(property IN ITEMS ABOUT USES PACKAGED LIBRARIES)
        get_target_property(${property} retick_${name} RETICK_${property})
    endforeach()
    list(TRANSFORM USES REPLACE ".+" "retick-\\0 = ${PROJECT_VERSION}")
    list(JOIN USES ", " requires)
    set(private ${PACKAGED} ${LIBRARIES})
    list(TRANSFORM private PREPEND -l)
    list(TRANSFORM private REPLACE "^-lJolt::Jolt$" "-L\${libdir}/retick -Wl,-rpath,\${libdir}/retick -lJolt -pthread")
    if(TARGET retick_${name}_isa_note)
        list(APPEND private "\${libdir}/retick/${name}_isa_note.o")
        add_dependencies(retick_installed retick_${name}_isa_note)
        install(FILES $<TARGET_OBJECTS:retick_${name}_isa_note> DESTINATION ${private_folder} RENAME ${name}_isa_note.o)
    endif()
    list(JOIN private " " private)
    set(folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
    retick_way(to_headers ${folder} ${CMAKE_INSTALL_INCLUDEDIR})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/retick.pc.in ${staged}/retick-${name}.pc @ONLY)
    install(FILES ${staged}/retick-${name}.pc DESTINATION ${folder})
endfunction()

set(system_libraries "")
foreach(name IN LISTS names)
    retick_install_targets(${name})
    retick_install_pkg_config(${name})
    get_target_property(packaged retick_${name} RETICK_PACKAGED)
    list(APPEND system_libraries ${packaged})
endforeach()
list(REMOVE_DUPLICATES system_libraries)

install(DIRECTORY include/retick TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT retick NAMESPACE retick:: DESTINATION ${package_folder} FILE retick-targets.cmake)
configure_file(${CMAKE_CURRENT_LIST_DIR}/retick-config.cmake.in ${staged}/retick-config.cmake @ONLY)
# A program for an earlier release builds with this one, after any upgrade steps in CHANGELOG.md.
write_basic_package_version_file(${staged}/retick-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${staged}/retick-config.cmake ${staged}/retick-config-version.cmake DESTINATION ${package_folder})

if(jolt IN_LIST names)
    include(${CMAKE_CURRENT_LIST_DIR}/install_jolt.cmake)
endif()

# The program holds its template, its shaders and the monitor's page.
if(TARGET retick)
    retick_way(to_private ${CMAKE_INSTALL_BINDIR} ${private_folder})
    set_property(TARGET retick APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_private})
    add_dependencies(retick_installed retick)
    install(TARGETS retick)
    install(FILES docs/retick.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
    install(DIRECTORY deploy docs examples TYPE DOC PATTERN *.1 EXCLUDE PATTERN __pycache__ EXCLUDE
        PATTERN store.db* EXCLUDE)

    # `./build.sh web` makes the browser's page.
    set(page_folder ${CMAKE_INSTALL_DATADIR}/retick/page)
    install(DIRECTORY build/web/page DESTINATION ${CMAKE_INSTALL_DATADIR}/retick OPTIONAL)
    retick_way(to_page ${CMAKE_INSTALL_BINDIR} ${page_folder})
    set_property(SOURCE app/site/page.c DIRECTORY app APPEND PROPERTY COMPILE_DEFINITIONS INSTALLED_PAGE="${to_page}")
endif()
