add_test_folder(stored clshrink_oracle)
add_dependencies(test-stored clshrink)
