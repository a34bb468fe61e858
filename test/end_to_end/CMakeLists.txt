add_test_folder(end-to-end clshrink_reducer)
add_dependencies(test-end-to-end clshrink capture-host)
