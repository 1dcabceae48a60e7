# A project of its own, which finds an installed bayesift.
cmake_minimum_required(VERSION 3.25)
project(classify LANGUAGES CXX)

find_package(bayesift 0.1 REQUIRED)
add_executable(classify classify.cpp)
target_link_libraries(classify PRIVATE bayesift::bayesift)

add_executable(predict predict.cpp)
target_link_libraries(predict PRIVATE bayesift::model)
