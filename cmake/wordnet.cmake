# Writes wordnet_tables.hpp, which embeds what src/text/lemmas.cpp needs of WordNet, and offers its
# folder as the target deps::wordnet.

find_path(WORDNET_DIR noun.exc PATHS /usr/share/wordnet /usr/local/share/wordnet)
if(NOT WORDNET_DIR)
  message(FATAL_ERROR "WordNet is missing. Install it: sudo apt-get install wordnet-base")
endif()

function(write_wordnet_tables header)
  file(STRINGS ${WORDNET_DIR}/index.noun licence REGEX "^  " LIMIT_INPUT 4000)
  list(JOIN licence "\n" licence)
  set(code "#pragma once\n#include <string_view>\nnamespace bayesift::wordnet {\n")
  string(APPEND code "using namespace std::string_view_literals;\n"
                     "[[gnu::used]] static const char kLicence[] = R\"(${licence})\";\n")
  foreach(part Noun Verb)
    string(TOLOWER ${part} name)
    # The first word of each entry, but for phrases, which no token can match.
    file(STRINGS ${WORDNET_DIR}/index.${name} entries REGEX "^[^ _]+ ")
    list(JOIN entries "\n" lemmas)
    string(REGEX REPLACE " [^\n]*" "" lemmas "${lemmas}")
    file(READ ${WORDNET_DIR}/${name}.exc exceptions)
    string(APPEND code "constexpr auto k${part}s = R\"(${lemmas})\"sv;\n"
                       "constexpr auto k${part}Exceptions = R\"(${exceptions})\"sv;\n")
  endforeach()
  file(WRITE ${header} "${code}}\n")
endfunction()

set(wordnet_header ${PROJECT_BINARY_DIR}/wordnet/wordnet_tables.hpp)
if(${CMAKE_CURRENT_LIST_FILE} IS_NEWER_THAN ${wordnet_header})
  write_wordnet_tables(${wordnet_header})
endif()
add_library(deps::wordnet INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::wordnet INTERFACE ${PROJECT_BINARY_DIR}/wordnet)
