# Installs the Jolt that retick::jolt was compiled against, with its headers, settings and licence. It goes in a private
# folder, since a Jolt with other settings has other class layouts under the same name.

retick_find_jolt_headers()
install(DIRECTORY ${jolt_headers}/Jolt DESTINATION ${private_folder}/include
    FILES_MATCHING PATTERN *.h PATTERN *.inl)

get_target_property(jolt_type Jolt::Jolt TYPE)
string(REPLACE _LIBRARY "" jolt_type ${jolt_type})
set(jolt_file $<TARGET_FILE_NAME:Jolt::Jolt>)
install(FILES $<TARGET_FILE:Jolt::Jolt> DESTINATION ${private_folder})
if(jolt_type STREQUAL "SHARED" AND CMAKE_STRIP)
    # Nine tenths of conda-forge's library is debugging information.
    install(CODE "
        set(folder \"${private_folder}\")
        cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
        if(CMAKE_INSTALL_DO_STRIP)
            execute_process(COMMAND \"${CMAKE_STRIP}\" \"\$ENV{DESTDIR}\${folder}/${jolt_file}\"
                COMMAND_ERROR_IS_FATAL ANY)
        endif()")
endif()
set_property(TARGET retick_jolt_shared APPEND PROPERTY INSTALL_RPATH $ORIGIN/retick)
if(TARGET retick_jolt_startup)
    add_dependencies(retick_installed retick_jolt_startup)
    install(FILES $<TARGET_OBJECTS:retick_jolt_startup> DESTINATION ${private_folder} RENAME jolt_startup.o)
endif()

file(READ ${CMAKE_CURRENT_LIST_DIR}/retick-jolt.cmake.in text)
string(CONFIGURE "${text}" text @ONLY)
file(GENERATE OUTPUT ${staged}/$<CONFIG>/retick-jolt.cmake CONTENT "${text}" CONDITION $<COMPILE_LANGUAGE:CXX>)
install(FILES ${staged}/$<CONFIG>/retick-jolt.cmake DESTINATION ${package_folder})

retick_write_jolt_licence(${staged}/LICENSE.Jolt)
install(FILES ${staged}/LICENSE.Jolt TYPE DOC)
