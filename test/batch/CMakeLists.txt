add_test_folder(batch clshrink_reducer)
add_dependencies(test-batch clshrink clshrink-capture)
