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

set(patched_sources ${UPSTREAM_PATCHED_FILES})
list(FILTER patched_sources INCLUDE REGEX "\\.cpp$")
add_library(PatchedLLVM OBJECT ${patched_sources})
foreach(target AMDGPU NVPTX)
  set(directory lib/Target/${target})
  set(target_sources ${patched_sources})
  list(FILTER target_sources INCLUDE REGEX "/${directory}/")
  set_source_files_properties(${target_sources} PROPERTIES
    INCLUDE_DIRECTORIES "${patched}/${directory};${source}/${directory};${UPSTREAM_TABLES}")
endforeach()
fork_upstream_code(PatchedLLVM)

llvm_config(archives --link-static --libfiles)
llvm_config(system_libraries --link-static --system-libs)
add_library(fork INTERFACE)
target_link_libraries(fork INTERFACE
  $<TARGET_OBJECTS:PatchedLLVM>
  $<TARGET_OBJECTS:JuliaPipelines>
  $<TARGET_OBJECTS:LLVMJuliaTransforms>
  -Wl,--start-group ${archives} -Wl,--end-group ${system_libraries})
# A position-dependent executable starts without relocating LLVM's tables.
target_link_options(fork INTERFACE -no-pie)

add_executable(llc ${source}/tools/llc/llc.cpp ${source}/tools/llc/NewPMDriver.cpp)
add_executable(opt ${source}/tools/opt/opt.cpp)
llvm_config(library_dir --libdir)
target_link_libraries(opt PRIVATE ${library_dir}/libLLVMOptDriver.a)
foreach(tool llc opt)
  fork_upstream_code(${tool})
  target_link_libraries(${tool} PRIVATE fork)
  set_target_properties(${tool} PROPERTIES ENABLE_EXPORTS ON)
endforeach()

# The same llc without the fork, for `fork bench` to compare with.
add_executable(llc-unpatched EXCLUDE_FROM_ALL
  ${source}/tools/llc/llc.cpp ${source}/tools/llc/NewPMDriver.cpp)
fork_upstream_code(llc-unpatched)
target_link_libraries(llc-unpatched PRIVATE
  -Wl,--start-group ${archives} -Wl,--end-group ${system_libraries})
target_link_options(llc-unpatched PRIVATE -no-pie)
set_target_properties(llc-unpatched PROPERTIES ENABLE_EXPORTS ON)
