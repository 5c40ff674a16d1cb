# Builds the passes as a plugin for an unpatched LLVM. llc and opt are launchers
# of the stock tools.

add_llvm_component_library(PluginRegistration Plugin.cpp)

llvm_config(shared_llvm --link-shared --libfiles)
add_library(fork INTERFACE)
target_link_libraries(fork INTERFACE
  $<TARGET_OBJECTS:PluginRegistration>
  $<TARGET_OBJECTS:JuliaPipelines>
  $<TARGET_OBJECTS:LLVMJuliaTransforms>
  ${shared_llvm})

add_library(JuliaPasses MODULE Preload.cpp)
fork_own_code(JuliaPasses)
set_target_properties(JuliaPasses PROPERTIES PREFIX "")
target_link_libraries(JuliaPasses PRIVATE LLVMJuliaCompiler fork)
target_link_options(JuliaPasses PRIVATE -Wl,-z,defs -Wl,-Bsymbolic-functions)

# In the tarball, the stock tools and libLLVM lie beside ours.
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/libexec)

foreach(tool llc opt)
  file(CREATE_LINK ${LLVM_PREFIX}/bin/${tool} ${CMAKE_BINARY_DIR}/libexec/${tool} SYMBOLIC)
  configure_file(launcher.sh.in bin/${tool} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                     WORLD_READ WORLD_EXECUTE)
  add_custom_target(${tool} DEPENDS JuliaPasses)
endforeach()

# The tarball's libLLVM. Debian's needs a recent glibc, and libraries that few
# machines have, for parts that our tools do not use.
llvm_config(library_dir --libdir)
llvm_config(archives --link-static --libs)
list(FILTER archives EXCLUDE REGEX "Interpreter|LineEditor|Polly|TableGen|WindowsManifest")
llvm_config(system_libraries --link-static --system-libs)
file(REAL_PATH ${shared_llvm} soname)
get_filename_component(soname ${soname} NAME)
string(REGEX MATCH "^[0-9]+\\.[0-9]+" abi ${version})
set(script ${CMAKE_BINARY_DIR}/PortableLLVM.map)
file(CONFIGURE OUTPUT ${script} CONTENT "LLVM_${abi} { global: *; local: *Z3Solver*; };")
add_library(PortableLLVM MODULE EXCLUDE_FROM_ALL LeftOut.cpp $<TARGET_OBJECTS:OldSystems>)
set_target_properties(PortableLLVM PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${soname}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/portable SKIP_BUILD_RPATH ON LINK_DEPENDS ${script})
target_link_directories(PortableLLVM PRIVATE ${library_dir})
target_link_libraries(PortableLLVM PRIVATE
  -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${system_libraries})
target_link_options(PortableLLVM PRIVATE LINKER:-soname,${soname},--version-script=${script}
  LINKER:-Bsymbolic-functions,-z,defs,-z,nodelete,--gc-sections,--strip-all)

add_subdirectory(../fuzz fuzz EXCLUDE_FROM_ALL)
