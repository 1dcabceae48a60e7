add_library(bayesift_json STATIC json.cpp per_text.cpp)
target_include_directories(bayesift_json PUBLIC ${PROJECT_SOURCE_DIR}/apps)
# Its documents are small, so it is built for a quick build.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_link_libraries(bayesift_json PUBLIC bayesift PRIVATE deps::fmt deps::json)
