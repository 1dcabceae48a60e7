cmake_minimum_required(VERSION 3.25)
project(bayesift VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A fast Naive Bayes text classifier that needs no tuning")

option(BAYESIFT_TESTS "Build the tests" OFF)
option(BAYESIFT_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${BAYESIFT_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)

add_subdirectory(src)
if(BAYESIFT_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
