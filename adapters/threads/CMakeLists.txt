find_package(Threads REQUIRED)
retick_library(threads ABOUT "A pool of threads for Retick" SOURCES pool.c USES core LIBRARIES pthread)
target_compile_definitions(retick_threads PRIVATE _GNU_SOURCE)
