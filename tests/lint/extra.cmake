find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME lint/layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/test_layers.py)
set_tests_properties(lint/layers PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
