# Compiles the upstream files that the patches change, and links them ahead of
# the prebuilt archives. The linker then never pulls in their stock versions.

set(source ${UPSTREAM_SOURCE}/llvm)
set(patched ${UPSTREAM_PATCHED}/llvm)

# Upstream's files must be compiled like the archives that they join.
llvm_config(has_assertions --assertion-mode)
function(fork_upstream_code target)
  target_compile_options(${target} PRIVATE -w)
  if(NOT has_assertions)
    target_compile_definitions(${target} PRIVATE NDEBUG)
  endif()
endfunction()

# The C++ files that the patches change, as they are below the directory `tree`.
function(add_changed_files name tree)
  set(files ${UPSTREAM_PATCHED_FILES})
  list(FILTER files INCLUDE REGEX "/llvm/lib/.*\\.cpp$")
  string(REPLACE ${patched} ${tree} files "${files}")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${files})
  foreach(target AMDGPU NVPTX)
    set(directory lib/Target/${target})
    set(target_files ${files})
    list(FILTER target_files INCLUDE REGEX "/${directory}/")
    set_source_files_properties(${target_files} PROPERTIES
      INCLUDE_DIRECTORIES "${tree}/${directory};${source}/${directory};${UPSTREAM_TABLES}")
  endforeach()
  fork_upstream_code(${name})
endfunction()
add_changed_files(PatchedLLVM ${patched})

llvm_config(archives --link-static --libfiles)
llvm_config(system_libraries --link-static --system-libs)
add_library(fork INTERFACE)
target_link_libraries(fork INTERFACE
  $<TARGET_OBJECTS:PatchedLLVM>
  $<TARGET_OBJECTS:JuliaPipelines>
  $<TARGET_OBJECTS:LLVMJuliaTransforms>
  $<TARGET_OBJECTS:OldSystems>
  -Wl,--start-group ${archives} -Wl,--end-group ${system_libraries})
# A position-dependent executable starts without relocating LLVM's tables.
target_link_options(fork INTERFACE -no-pie)

add_executable(llc ${patched}/tools/llc/llc.cpp ${source}/tools/llc/NewPMDriver.cpp)
target_include_directories(llc PRIVATE ${source}/tools/llc)
target_compile_definitions(llc PRIVATE LLVM_ENABLE_JULIA)
target_link_libraries(llc PRIVATE LLVMJuliaCompiler)
add_executable(opt ${source}/tools/opt/opt.cpp ${patched}/tools/opt/NewPMDriver.cpp)
target_include_directories(opt PRIVATE ${source}/tools/opt)
llvm_config(library_dir --libdir)
target_link_libraries(opt PRIVATE ${library_dir}/libLLVMOptDriver.a)
foreach(tool llc opt)
  fork_upstream_code(${tool})
  target_link_libraries(${tool} PRIVATE fork)
  set_target_properties(${tool} PROPERTIES ENABLE_EXPORTS ON)
endforeach()

# The same llc without the fork, for `fork bench` to compare with. It compiles the
# same files, because Debian's were optimized differently.
add_changed_files(UnpatchedLLVM ${source})
add_executable(llc-unpatched EXCLUDE_FROM_ALL $<TARGET_OBJECTS:UnpatchedLLVM>
  ${source}/tools/llc/llc.cpp ${source}/tools/llc/NewPMDriver.cpp)
fork_upstream_code(llc-unpatched)
target_link_libraries(llc-unpatched PRIVATE
  -Wl,--start-group ${archives} -Wl,--end-group ${system_libraries})
target_link_options(llc-unpatched PRIVATE -no-pie)
set_target_properties(llc-unpatched PROPERTIES ENABLE_EXPORTS ON)
