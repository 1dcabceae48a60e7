file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(bayesift_cli ${sources})
compile_by_folder(bayesift_cli)
set_target_properties(bayesift_cli PROPERTIES OUTPUT_NAME bayesift)
target_include_directories(bayesift_cli PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_compile_definitions(bayesift_cli PRIVATE BAYESIFT_VERSION="${PROJECT_VERSION}")
# The library does the work; the command only has to be small, and quick to build.
target_compile_options(bayesift_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(bayesift_cli PRIVATE bayesift bayesift_json bayesift_server deps::fmt)
