add_test_folder(reducer clshrink_reducer clshrink_passes)
add_dependencies(test-reducer clshrink)
