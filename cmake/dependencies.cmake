# The system libraries that bayesift is built on, each as an imported target deps::NAME.

# Finds a library by its header and, unless it is header-only, its LIBRARY name. A missing one is
# reported with the Debian PACKAGE that brings it.
function(find_dependency_files name)
  cmake_parse_arguments(ARG "" "HEADER;LIBRARY;PACKAGE" "" ${ARGN})
  find_path(${name}_INCLUDE ${ARG_HEADER})
  if(ARG_LIBRARY)
    find_library(${name}_LIBRARY ${ARG_LIBRARY})
  endif()
  if(NOT ${name}_INCLUDE OR (ARG_LIBRARY AND NOT ${name}_LIBRARY))
    # Configuring goes on to its end, so that one run names all that are missing.
    message(SEND_ERROR "${name} is missing. Install it: sudo apt-get install ${ARG_PACKAGE}")
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    return()
  endif()
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE})
  target_link_libraries(deps::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

# Installs the licences of the libraries whose code, or part of it, comes in through their headers.
# Further arguments go to install().
function(install_compiled_in_licences folder)
  foreach(package libboost1.81-dev libfmt-dev libhwy-dev libsimdjson-dev libxxhash-dev
                  nlohmann-json3-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright licence)
    install(FILES ${licence} DESTINATION ${folder}/${package} OPTIONAL ${ARGN})
  endforeach()
endfunction()

find_package(Threads REQUIRED)
find_dependency_files(archive HEADER archive.h LIBRARY archive PACKAGE libarchive-dev)
find_dependency_files(boost HEADER boost/unordered/unordered_flat_map.hpp PACKAGE libboost1.81-dev)
find_dependency_files(expat HEADER expat.h LIBRARY expat PACKAGE libexpat1-dev)
find_dependency_files(fmt HEADER fmt/core.h LIBRARY fmt PACKAGE libfmt-dev)
find_dependency_files(highway HEADER hwy/highway.h LIBRARY hwy PACKAGE libhwy-dev)
find_dependency_files(icu HEADER unicode/uchar.h LIBRARY icuuc PACKAGE libicu-dev)
find_dependency_files(json HEADER nlohmann/json.hpp PACKAGE nlohmann-json3-dev)
find_dependency_files(simdjson HEADER simdjson.h LIBRARY simdjson PACKAGE libsimdjson-dev)
find_dependency_files(stemmer HEADER libstemmer.h LIBRARY stemmer PACKAGE libstemmer-dev)
find_dependency_files(xxhash HEADER xxhash.h PACKAGE libxxhash-dev)
find_dependency_files(zlib HEADER zlib.h LIBRARY z PACKAGE zlib1g-dev)
# A static libarchive does not name the libraries that it needs.
if(archive_LIBRARY MATCHES "\\.a$")
  find_dependency_files(bzip2 HEADER bzlib.h LIBRARY bz2 PACKAGE libbz2-dev)
  find_dependency_files(lzma HEADER lzma.h LIBRARY lzma PACKAGE liblzma-dev)
  find_dependency_files(zstd HEADER zstd.h LIBRARY zstd PACKAGE libzstd-dev)
  target_link_libraries(deps::archive INTERFACE deps::bzip2 deps::lzma deps::zlib deps::zstd)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/wordnet.cmake)
