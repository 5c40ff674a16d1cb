# Makes the shared library `target` export the C API that the other arguments
# define, and nothing else. Each is a static or object library of this build, or
# the file of an archive, and `target` must link it.
#
# A linker takes from an archive only what it is asked for, and a DLL's exports
# take no wildcard. So the names are listed at build time, by WriteExports.cmake.
function(llvm_gpu_export_c_api target)
  set(inputs)
  foreach(input ${ARGN})
    if(TARGET ${input})
      get_target_property(type ${input} TYPE)
      if(type STREQUAL "OBJECT_LIBRARY")
        set(input $<TARGET_OBJECTS:${input}>)
      else()
        set(input $<TARGET_FILE:${input}>)
      endif()
    endif()
    list(APPEND inputs ${input})
  endforeach()

  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target}-$<CONFIG>)
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
  set(prefix "")
  if(APPLE)
    set(format MachO)
    set(prefix _)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbols_list,${list}")
  elseif(WIN32)
    set(format COFF)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
      set(prefix _)
    endif()
    # A linker knows this kind of input by its name.
    set(list ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
    target_link_options(${target} PRIVATE ${list})
  else()
    set(format ELF)
    set(map ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libLLVMGPU.map)
    # -Bsymbolic binds the library's calls of the C API to its own, as the other
    # formats always do.
    target_link_options(${target} PRIVATE
      ${list} "LINKER:--version-script=${map},-Bsymbolic")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
  endif()

  # In a file, because the command line of Windows is short.
  file(GENERATE OUTPUT ${stem}.inputs CONTENT "$<JOIN:${inputs},\n>\n")
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteExports.cmake)
  add_custom_command(OUTPUT ${list}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DINPUTS=${stem}.inputs
      -DFORMAT=${format} -DPREFIX=${prefix} -DOUTPUT=${list} -P ${script}
    DEPENDS ${ARGN} ${inputs} ${stem}.inputs ${script}
    COMMENT "Listing the exports of ${target}"
    VERBATIM)
  add_custom_target(${target}Exports DEPENDS ${list})
  add_dependencies(${target} ${target}Exports)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${list})
endfunction()
