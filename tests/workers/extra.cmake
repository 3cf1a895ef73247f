target_sources(test_workers_cores PRIVATE ${PROJECT_SOURCE_DIR}/app/cores.c)
target_include_directories(test_workers_cores PRIVATE ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(test_workers_pool PRIVATE retick::threads)
