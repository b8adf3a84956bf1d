cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 14)
set(BUILD_SHARED_LIBS ON)
add_compile_options(-ffast-math -fshort-enums -funsigned-char
                    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>")

include(FetchContent)
FetchContent_Declare(pipecheck SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../../..)
FetchContent_MakeAvailable(pipecheck)

add_executable(in_c ../driver.c)
target_link_libraries(in_c PRIVATE pipecheck::target_c)
add_executable(in_cxx ../driver.cc)
target_link_libraries(in_cxx PRIVATE pipecheck::target)
