# find_package(tlbench) gives tlbench_add_test(), the program tlbench::tlbench, and
# tlbench::headers for host functions and ops. See docs/install.md.
get_filename_component(_tlbench_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET tlbench::tlbench)
    add_executable(tlbench::tlbench IMPORTED GLOBAL)
    set_target_properties(tlbench::tlbench PROPERTIES
        IMPORTED_LOCATION "${_tlbench_prefix}/bin/tlbench")
    add_library(tlbench::headers INTERFACE IMPORTED GLOBAL)
    set_target_properties(tlbench::headers PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${_tlbench_prefix}/include")
endif()
unset(_tlbench_prefix)

# tlbench_add_test([NAME name] [FILES] file... [RUN] [OPTIONS flag...])
#
# Adds a test that checks the kernels in the files, or with RUN also times them. It passes only
# on the exit code 0. Its name is the first file's unless NAME gives one.
function(tlbench_add_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg "RUN" "NAME" "FILES;OPTIONS")
    set(files ${arg_UNPARSED_ARGUMENTS} ${arg_FILES})
    if(NOT files)
        message(FATAL_ERROR "tlbench_add_test needs a kernel's file")
    endif()
    if(NOT DEFINED arg_NAME)
        list(GET files 0 arg_NAME)
    endif()
    string(REPLACE " " "_" arg_NAME "${arg_NAME}") # before CMake 3.19, a name has no spaces
    set(verb check)
    if(arg_RUN)
        set(verb run)
    endif()
    string(MAKE_C_IDENTIFIER "${arg_NAME}" stem)
    add_test(NAME "${arg_NAME}"
        COMMAND tlbench::tlbench ${verb} ${files} ${arg_OPTIONS}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties("${arg_NAME}" PROPERTIES
        ENVIRONMENT "TLBENCH_DB=${CMAKE_CURRENT_BINARY_DIR}/tlbench-${stem}.db"
        LABELS tlbench
        RUN_SERIAL ${arg_RUN})
endfunction()
