add_test_folder(batch clshrink_reducer)
target_sources(test-batch PRIVATE ../oracle/builds.cpp)
add_dependencies(test-batch clshrink clshrink-capture)
