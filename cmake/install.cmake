# What `cmake --install` puts in place, and the Debian package that CPack makes of it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bayesift)
install(TARGETS bayesift_cli)
install(TARGETS bayesift bayesift_io bayesift_model bayesift_report bayesift_train
        EXPORT bayesift INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bayesift TYPE INCLUDE)
install(EXPORT bayesift NAMESPACE bayesift:: FILE bayesift-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(bayesift-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bayesift-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES NOTICE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
install_compiled_in_licences(${CMAKE_INSTALL_DOCDIR}/licenses)

# Installs what `bayesift generate KIND` prints at `path`, under share/.
function(install_generated kind path)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${file} COMMAND bayesift_cli generate ${kind} > ${file}
                     DEPENDS bayesift_cli)
  add_custom_target(generate_${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  install_generated(man man/man1/bayesift.1)
  install_generated(bash bash-completion/completions/bayesift)
  install_generated(zsh zsh/vendor-completions/_bayesift)
  install_generated(fish fish/vendor_completions.d/bayesift.fish)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bayesift project")
set(CPACK_PACKAGE_DESCRIPTION "The bayesift command, and the C++ library with its headers.")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};bayesift;Unspecified;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION text)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
