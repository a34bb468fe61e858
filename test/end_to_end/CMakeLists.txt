add_test_folder(end-to-end clshrink_oracle nlohmann_json::nlohmann_json)
add_dependencies(test-end-to-end clshrink)
