# Takes cmake/jolt.cmake down its download branch, with a local archive in place of Jolt's. This shows that the archive
# is unpacked, gets the right options and is linked under the right name. It does not build Jolt.

file(REMOVE_RECURSE ${WORK})
file(WRITE ${WORK}/source/Build/library.cpp "int stand_in() { return 0; }\n")
file(WRITE ${WORK}/source/Build/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.10)
project(JoltPhysics CXX)
option(CROSS_PLATFORM_DETERMINISTIC "" OFF)
option(PROFILER_IN_DEBUG_AND_RELEASE "" ON)
if(NOT CROSS_PLATFORM_DETERMINISTIC OR PROFILER_IN_DEBUG_AND_RELEASE)
    message(FATAL_ERROR "The options didn't arrive")
endif()
add_library(Jolt library.cpp)
target_compile_options(Jolt PUBLIC -DFIRST_OPTION -DSECOND_OPTION)
]])
execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf jolt.tar.gz source WORKING_DIRECTORY ${WORK}
    COMMAND_ERROR_IS_FATAL ANY)

file(WRITE ${WORK}/game/main.cpp [[
int stand_in();
int main() { return stand_in() * FIRST_OPTION * SECOND_OPTION; }
]])
file(WRITE ${WORK}/game/plain.c [[
#if defined(FIRST_OPTION) || defined(SECOND_OPTION)
#error Jolt's options reached C
#endif
]])
file(WRITE ${WORK}/game/CMakeLists.txt "
cmake_minimum_required(VERSION 3.25)
project(game C CXX)
include(\"${CMAKE_CURRENT_LIST_DIR}/../../cmake/jolt.cmake\")
add_executable(game main.cpp plain.c)
target_link_libraries(game PRIVATE Jolt::Jolt)
")
execute_process(COMMAND ${CMAKE_COMMAND} -S ${WORK}/game -B ${WORK}/build -G ${GENERATOR}
    -DCMAKE_DISABLE_FIND_PACKAGE_Jolt=ON -DRETICK_JOLT_URL=${WORK}/jolt.tar.gz COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${WORK}/build COMMAND_ERROR_IS_FATAL ANY)
