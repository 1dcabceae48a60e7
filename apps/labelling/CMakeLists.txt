file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(bayesift_labelling OBJECT ${sources})
compile_by_folder(bayesift_labelling)
target_include_directories(bayesift_labelling PRIVATE ${PROJECT_SOURCE_DIR}/apps)
# Its time goes to the library, so it is built for size and a quick build.
target_compile_options(bayesift_labelling PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(bayesift_labelling PRIVATE bayesift deps::fmt deps::json)
