# With assertions, even a few clients' snapshots are shared among the workers.
target_link_libraries(test_peer_workers PRIVATE asserting_core retick::threads)
