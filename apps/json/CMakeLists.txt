add_library(bayesift_json STATIC json.cpp)
target_include_directories(bayesift_json PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_compile_options(bayesift_json PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(bayesift_json PUBLIC bayesift PRIVATE deps::fmt deps::json)
