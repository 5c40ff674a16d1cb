# Writes to OUTPUT, for a linker of the object format FORMAT, the functions of
# the C API that are defined by the files named in INPUTS. The symbol of a C
# function is its name after PREFIX.
file(STRINGS ${INPUTS} inputs ENCODING UTF-8)

set(names)
foreach(input IN LISTS inputs)
  execute_process(COMMAND ${NM} -g -P ${input}
    OUTPUT_VARIABLE symbols ERROR_VARIABLE errors RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "'${NM}' cannot read ${input}: ${status}\n${errors}")
  endif()
  string(REGEX MATCHALL "\n${PREFIX}(LLVM|llvm_orc_)[A-Za-z0-9_]+ T " found "\n${symbols}")
  list(TRANSFORM found REPLACE "\n${PREFIX}(.+) T " "\\1")
  list(APPEND names ${found})
endforeach()
if(NOT names)
  message(FATAL_ERROR "No file in ${INPUTS} defines a function of the C API")
endif()
list(REMOVE_DUPLICATES names)
list(SORT names)

if(FORMAT STREQUAL "COFF")
  list(PREPEND names EXPORTS)
elseif(FORMAT STREQUAL "MachO")
  list(TRANSFORM names PREPEND ${PREFIX})
else()
  # A linker script.
  list(TRANSFORM names REPLACE ".+" "EXTERN(\\0)")
endif()
list(JOIN names "\n" text)
file(WRITE ${OUTPUT} "${text}\n")
